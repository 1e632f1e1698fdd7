CREATE TABLE cust (
    cust_id INTEGER PRIMARY KEY,
    cust_nm TEXT NOT NULL,
    email_addr TEXT,
    cr_lmt_amt NUMERIC(12, 2),
    seg_cd CHAR(2)
);
COMMENT ON COLUMN cust.seg_cd IS 'Segment Code';

CREATE TABLE ord_hdr (
    ord_no INTEGER PRIMARY KEY,
    cust_id INTEGER REFERENCES cust,
    ord_dt DATE,
    shp_mthd TEXT,
    tot_amt NUMERIC(12, 2),
    pmt_stat TEXT
);

CREATE TABLE dim_brwr (
    brwr_sk INTEGER PRIMARY KEY,
    brwr_nm VARCHAR NOT NULL,
    brth_dt DATE,
    cr_scr INTEGER,
    ann_incm_amt DECIMAL(12, 2),
    kyc_stat_cd VARCHAR,
    ld_ts TIMESTAMP
);
INSERT INTO dim_brwr VALUES
    (1, 'Ann Okafor', '1984-03-02', 742, 81000, 'OK', '2026-01-05 02:00:00'),
    (2, 'Luis Prado', '1991-11-23', 655, 47500, 'DUE', '2026-01-05 02:00:00');

CREATE TABLE dim_brnch (brnch_sk INTEGER PRIMARY KEY, brnch_nm VARCHAR, rgn_cd VARCHAR, ld_ts TIMESTAMP);
INSERT INTO dim_brnch VALUES (10, 'Harbour Street', 'NE', '2026-01-05 02:00:00'), (11, 'Old Mill', 'SW', '2026-01-05 02:00:00');

CREATE TABLE dim_ln (
    ln_sk INTEGER PRIMARY KEY,
    brwr_sk INTEGER REFERENCES dim_brwr,
    brnch_sk INTEGER REFERENCES dim_brnch,
    ln_typ_cd VARCHAR,
    orig_dt DATE,
    orig_prin_amt DECIMAL(12, 2),
    int_rt DECIMAL(5, 3),
    trm_mths INTEGER,
    ltv_pct DECIMAL(5, 2),
    ld_ts TIMESTAMP
);
COMMENT ON COLUMN dim_ln.int_rt IS 'Fixed for the whole term';
INSERT INTO dim_ln VALUES
    (501, 1, 10, 'AUTO', '2025-06-01', 24000, 6.25, 60, 80, '2026-01-05 02:00:00'),
    (502, 2, 11, 'HOME', '2025-09-15', 310000, 5.125, 360, 92.5, '2026-01-05 02:00:00');

CREATE TABLE fct_pmt (
    pmt_sk INTEGER PRIMARY KEY,
    ln_sk INTEGER REFERENCES dim_ln,
    brwr_sk INTEGER REFERENCES dim_brwr,
    pmt_dt DATE,
    prin_pd_amt DECIMAL(12, 2),
    int_pd_amt DECIMAL(12, 2),
    nsf_flg BOOLEAN,
    ld_ts TIMESTAMP
);
INSERT INTO fct_pmt VALUES
    (9001, 501, 1, '2025-07-01', 341.78, 125, false, '2026-01-05 02:00:00'),
    (9002, 502, 2, '2025-10-15', 363.95, 1323.96, true, '2026-01-05 02:00:00');

CREATE TABLE fct_dlq (
    dlq_sk INTEGER PRIMARY KEY,
    ln_sk INTEGER REFERENCES dim_ln,
    snpsht_dt DATE,
    dpd_cnt INTEGER,
    dlq_bkt_cd VARCHAR,
    upb_amt DECIMAL(12, 2),
    co_flg BOOLEAN,
    ld_ts TIMESTAMP
);
COMMENT ON COLUMN fct_dlq.dlq_sk IS 'One row for each loan and month end';
INSERT INTO fct_dlq VALUES
    (71, 501, '2025-12-31', 0, 'CUR', 21922.44, false, '2026-01-05 02:00:00'),
    (72, 502, '2025-12-31', 46, '30-59', 309636.05, false, '2026-01-05 02:00:00');

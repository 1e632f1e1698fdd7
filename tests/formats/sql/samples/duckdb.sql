CREATE SCHEMA hr;
CREATE SCHEMA sales;
CREATE TABLE cust (
    cust_id integer PRIMARY KEY,
    cust_nm varchar NOT NULL DEFAULT 'n/a',
    acct_bal decimal(12, 2) CHECK (acct_bal >= 0),
    photo blob,
    key varchar,
    addr STRUCT(zip_cd varchar, "geo pos" STRUCT(lat double), prev STRUCT(st_nm varchar)[])
);
COMMENT ON TABLE cust IS 'People who buy';
COMMENT ON COLUMN cust.acct_bal IS 'What they owe; it''s in euros';
CREATE TABLE ord (ord_id integer PRIMARY KEY, cust_id integer REFERENCES cust (cust_id), ord_qty integer);
CREATE INDEX by_qty ON ord (ord_qty);
CREATE TABLE "Odd.Table ""1""" (
    "select" int, "Mixed Case" int, "mixed case_" int, "a.b" int, "say ""hi""" int, "it's" int, "pct%s :x" int,
    "back`tick\" int, "客户" int
);
CREATE TABLE hr.orders (emp_no int);
CREATE TABLE main.orders (emp_no int);
CREATE TABLE sales.sales.ship (ship_dt date);
CREATE VIEW cust_v AS SELECT DISTINCT cust_id, upper(cust_nm) AS nm_uc FROM cust;
INSERT INTO cust VALUES
    (1, 'O''Hara; Ltd', 12.5, '\xff'::blob, 'a', {'zip_cd': '10115', 'geo pos': {'lat': 52.5}, 'prev': []}),
    (2, 'Zoë \', NULL, NULL, repeat('x', 5000), NULL);
INSERT INTO ord SELECT n, 1, n FROM range(1, 51) AS numbers(n);

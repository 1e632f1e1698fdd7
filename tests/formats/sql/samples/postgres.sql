CREATE SCHEMA hr;
CREATE SCHEMA sales;
CREATE TYPE mood AS ENUM ('ok', 'it''s; bad');
CREATE TABLE cust (
    cust_id serial PRIMARY KEY,
    cust_nm varchar(80) NOT NULL DEFAULT 'n/a',
    acct_bal numeric(12, 2) CHECK (acct_bal >= 0),
    photo bytea,
    key text,
    tags text[] DEFAULT ARRAY['a', 'b'],
    mood mood,
    crt_dt timestamp with time zone
);
COMMENT ON TABLE cust IS 'People who buy';
COMMENT ON COLUMN cust.acct_bal IS 'What they owe; it''s in euros';
CREATE TABLE ord (ord_id int PRIMARY KEY, cust_id int REFERENCES cust, ord_qty int);
CREATE INDEX ON ord (ord_qty);
CREATE TABLE "Odd.Table ""1""" (
    "select" int, "Mixed Case" int, "mixed case_" int, "a.b" int, "say ""hi""" int, "it's" int, "pct%s :x" int,
    "back`tick\" int, "客户" int
);
CREATE TABLE hr.orders (emp_no int);
CREATE TABLE sales.orders (emp_no int);
CREATE TABLE old_ord (arch_dt date) INHERITS (ord);
CREATE TABLE evt (evt_dt date) PARTITION BY RANGE (evt_dt);
CREATE TABLE evt_2020 PARTITION OF evt FOR VALUES FROM ('2020-01-01') TO ('2021-01-01');
CREATE VIEW cust_v AS SELECT DISTINCT cust_id, upper(cust_nm) AS nm_uc, key IS DISTINCT FROM 'x' AS has_key FROM cust;
CREATE MATERIALIZED VIEW ord_mv AS SELECT sum(ord_qty) AS tot_qty FROM ord;
CREATE FUNCTION make() RETURNS void LANGUAGE plpgsql AS $body$
BEGIN
    PERFORM $$it's$$;
CREATE TABLE made_by_function (x int);
END
$body$;
INSERT INTO cust (cust_nm, acct_bal, photo, key) VALUES
    ('O''Hara; Ltd', 12.5, '\xff00', E'a\tb\nCREATE TABLE in_data (x int);'), ('Zoë \', NULL, NULL, repeat('x', 5000));
INSERT INTO ord SELECT n, 1, n FROM generate_series(1, 50) n;

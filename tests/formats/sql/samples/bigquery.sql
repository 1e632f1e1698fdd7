# it's a remark
CREATE TABLE `my-depot.shop.cust`
(
  cust_id INT64 NOT NULL,
  cust_nm STRING DEFAULT "n/a; it's",
  acct_bal NUMERIC OPTIONS(description="What they owe; it's in euros"),
  PRIMARY KEY (cust_id) NOT ENFORCED
)
CLUSTER BY cust_id
OPTIONS(labels=[("team", "sales")], description="""People who buy""");
CREATE TABLE IF NOT EXISTS my-depot.shop.Ord (
  OrdId INT64,
  cust_id INT64 REFERENCES `my-depot.shop.cust`(cust_id) NOT ENFORCED,
  addr STRUCT<zip_cd STRING OPTIONS(description="Postal code"), geo STRUCT<lat FLOAT64, lng FLOAT64>>,
  lines ARRAY<STRUCT<itm_no INT64 NOT NULL, tags ARRAY<STRING>>>
) PARTITION BY DATE(_PARTITIONTIME);
CREATE TEMP TABLE scratch (x INT64);
CREATE VIEW `my-depot`.shop.cust_v AS (WITH c AS (SELECT * FROM shop.cust) SELECT cust_id, upper(cust_nm) nm_uc FROM c);

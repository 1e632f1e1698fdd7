create or replace database DEPOT;
create or replace schema SHOP COMMENT='the shop\'s';
create or replace TRANSIENT TABLE CUST cluster by (CUST_ID)(
	CUST_ID NUMBER(38,0) NOT NULL autoincrement start 1 increment 1 noorder,
	CUST_NM VARCHAR(16777216) WITH MASKING POLICY DEPOT.SHOP.HIDE,
	ACCT_BAL NUMBER(12,2) COMMENT 'What they owe; it\'s in euros',
	primary key (CUST_ID)
)COMMENT='People who buy'
;
// it's a remark
create table depot.shop.Ord (OrdId number, cust_id number, doc variant, foreign key (cust_id) references DEPOT.SHOP.CUST(CUST_ID));
CREATE OR REPLACE PROCEDURE MAKE() RETURNS VARCHAR LANGUAGE SQL AS $$
BEGIN
CREATE TABLE made_by_function (x int);
END
$$;
create or replace secure view CUST_V(CUST_ID, NM_UC) as select cust_id, upper(cust_nm) from cust;

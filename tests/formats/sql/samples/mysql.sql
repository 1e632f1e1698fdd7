SET sql_mode = 'NO_AUTO_VALUE_ON_ZERO';
CREATE TABLE cust (
    cust_id int NOT NULL AUTO_INCREMENT PRIMARY KEY,
    cust_nm varchar(80) CHARACTER SET latin1 COLLATE latin1_bin NOT NULL DEFAULT 'n/a, it''s \\ COMMENT' UNIQUE,
    acct_bal decimal(12, 2) COMMENT 'What they owe; it''s in euros' CHECK (acct_bal >= 0),
    photo blob,
    `key` text
) COMMENT = 'People who buy';
CREATE TABLE ord (
    ord_id int PRIMARY KEY,
    cust_id int,
    ord_qty int CHECK (ord_qty > 0),
    FOREIGN KEY (cust_id) REFERENCES cust (cust_id) ON DELETE CASCADE,
    KEY by_qty (ord_qty)
);
CREATE TABLE `Odd.Table "1"` (
    `select` int, `Mixed Case` int, `mixed case_` int, `a.b` int, `say "hi"` int, `it's` int, `pct%s :x` int,
    `back``tick\` int, `客户` int
);
CREATE TABLE attrs (
    seq_no bigint unsigned zerofill NOT NULL AUTO_INCREMENT UNIQUE,
    upd_ts timestamp(3) NOT NULL DEFAULT current_timestamp(3) ON UPDATE current_timestamp(3),
    fix_ts timestamp NULL DEFAULT '2020-02-02 02:02:02',
    zero_dt date NOT NULL DEFAULT '0000-00-00',
    stat_cd enum('new', 'it''s, done)') NOT NULL DEFAULT 'new',
    qty int DEFAULT (1 + 2),
    dbl_qty int AS (qty * 2) VIRTUAL,
    tpl_qty int AS (qty * 3) STORED,
    hid_flg bit(1) INVISIBLE DEFAULT b'1',
    hid_nm int INVISIBLE COMMENT 'Hidden, and documented',
    doc json,
    big_txt text COMPRESSED,
    raw_cd varbinary(4) DEFAULT x'ff00',
    icon varchar(4) DEFAULT '😀',
    face enum('😀', 'x'),
    ask varchar(4) DEFAULT 'why?'
);
CREATE TABLE hist (
    val_amt int,
    row_from timestamp(6) GENERATED ALWAYS AS ROW START,
    row_to timestamp(6) GENERATED ALWAYS AS ROW END,
    PERIOD FOR SYSTEM_TIME (row_from, row_to)
) WITH SYSTEM VERSIONING;
CREATE TABLE evt (evt_yr int) PARTITION BY RANGE (evt_yr) (PARTITION p0 VALUES LESS THAN (2021) COMMENT 'a part');
CREATE VIEW cust_v AS SELECT DISTINCT cust_id, upper(cust_nm) AS nm_uc FROM cust;
DELIMITER //
CREATE PROCEDURE make() BEGIN
    SELECT 'it''s';
CREATE TABLE made_by_function (x int);
END//
CREATE TRIGGER stamp BEFORE INSERT ON ord FOR EACH ROW BEGIN SET NEW.ord_qty = abs(NEW.ord_qty); END//
DELIMITER ;
INSERT INTO cust (cust_nm, acct_bal, photo, `key`) VALUES
    ('O''Hara; Ltd', 12.5, x'ff0027815c', 'a\tb\nCREATE TABLE in_data (x int);'), ('Zoë \\', NULL, NULL, repeat('x', 5000));
INSERT INTO ord SELECT seq, 1, seq FROM seq_1_to_50;
INSERT INTO attrs (seq_no, face) VALUES (0, '😀');

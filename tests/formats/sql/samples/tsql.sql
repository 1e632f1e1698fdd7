USE [Depot]
GO
/****** Object:  Table [shop].[cust] ******/
SET ANSI_NULLS ON
GO
CREATE TABLE [shop].[cust](
	[cust_id] [int] IDENTITY(1,1) NOT FOR REPLICATION NOT NULL,
	[cust_nm] [nvarchar](max) COLLATE Latin1_General_CI_AS NULL,
	[acct_bal] [money] NULL,
 CONSTRAINT [cust_pk] PRIMARY KEY CLUSTERED ([cust_id] ASC) WITH (PAD_INDEX = OFF) ON [PRIMARY]
) ON [PRIMARY] TEXTIMAGE_ON [PRIMARY]
GO
IF OBJECT_ID('shop.Ord') IS NULL CREATE TABLE shop.Ord (OrdId int PRIMARY KEY, cust_id int, [it's [odd]]] AS (OrdId * 2))
ALTER TABLE [shop].[ord] WITH CHECK ADD CONSTRAINT [ord_fk] FOREIGN KEY([cust_id]) REFERENCES [shop].[cust] ([cust_id])
ALTER TABLE [shop].[cust] ADD  DEFAULT ((0)) FOR [acct_bal]
GO
CREATE PROCEDURE shop.make AS
BEGIN
	SELECT 'it''s';
	CREATE TABLE made_by_function (x int);
END
GO
CREATE TABLE #scratch (x int)
GO
CREATE VIEW shop.cust_v WITH SCHEMABINDING AS SELECT TOP (10) c.cust_id, nm_uc = upper(cust_nm) FROM shop.cust c
GO
EXEC sys.sp_addextendedproperty @name=N'MS_Description', @value=N'What they owe; it''s in euros' , @level0type=N'SCHEMA',@level0name=N'shop', @level1type=N'TABLE',@level1name=N'cust', @level2type=N'COLUMN',@level2name=N'acct_bal'
EXECUTE [sys].[sp_addextendedproperty] N'MS_Description', N'People who buy', N'SCHEMA', [shop], N'TABLE', [cust], NULL, NULL;
EXEC sp_addextendedproperty N'MS_Description', N'A key', N'SCHEMA', shop, N'TABLE', cust, N'CONSTRAINT', cust_pk
EXEC sp_addextendedproperty N'Owner', N'Finance', N'SCHEMA', shop, N'TABLE', cust, N'COLUMN', cust_nm
GO

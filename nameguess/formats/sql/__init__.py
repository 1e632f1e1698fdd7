"""Databases and DDL in; comments and views out."""

"""Data sets, lookups, runs and results in DuckDB."""

"""Readers and writers: files, SQL, dbt and sheets."""

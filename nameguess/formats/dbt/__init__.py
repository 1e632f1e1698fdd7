"""dbt projects: their tables in, and descriptions out."""

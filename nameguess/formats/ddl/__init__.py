"""Read tables from SQL scripts: schemas that people wrote, migrations and dumps."""

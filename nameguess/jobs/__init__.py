"""What runs a stage: its cache, its storage and its Dask cluster."""

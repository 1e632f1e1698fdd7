"""Start and configure Prefect on this machine. `python -m infra --help`"""

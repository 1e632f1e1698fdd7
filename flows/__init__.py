"""Prefect flows: which stage follows which. `python -m flows --help`"""

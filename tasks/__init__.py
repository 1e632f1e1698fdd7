"""Prefect tasks: names, retries, progress and artifacts around one library call each."""

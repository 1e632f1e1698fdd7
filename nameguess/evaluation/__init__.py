"""Metrics and labelled sets."""

"""Abbreviate the headers of a cleaned corpus into labelled sets."""

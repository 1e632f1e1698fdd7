"""Stage 2: from a heap of files to distinct tables with readable headers."""

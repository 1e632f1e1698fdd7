"""Serve a schema's labels and questions to others. Each server calls the library and shows the result."""

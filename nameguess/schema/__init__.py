"""Tables and columns, their readers and their writers."""

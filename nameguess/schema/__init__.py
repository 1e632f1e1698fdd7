"""Tables, columns and their labels."""

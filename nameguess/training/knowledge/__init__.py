"""Fields of knowledge: where their tables come from, and how they are counted."""

"""Evidence from a search engine: the two engines, the patterns and the eleven factors."""

"""Learn what the word lattice knows from readable headers and from real abbreviations."""

"""What is particular to English: its lexicon, its proposer and its features."""

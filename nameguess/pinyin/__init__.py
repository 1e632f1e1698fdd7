"""What is particular to PinYin: its lexicon, its proposer and its features."""

"""Build the Chinese lexicon, and fit its weights."""

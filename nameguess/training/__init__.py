"""How the models are made: corpus cleaning, abbreviators, data sets, the lexicon and LoRA."""

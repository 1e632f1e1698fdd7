"""The word lattice, with its n-grams and its abbreviation model."""

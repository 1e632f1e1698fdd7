"""Rebuild the shipped table of words. Every model must then be trained again."""

from nameguess.abbreviation.folder import SHIPPED, save_words
from nameguess.training.abbreviation.words import build_words

save_words(build_words(), SHIPPED)

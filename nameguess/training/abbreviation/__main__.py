"""Rebuild the shipped table of words. Every model must then be trained again."""

from nameguess.abbreviation import SHIPPED
from nameguess.abbreviation.folder import save_words
from nameguess.training.abbreviation.words import build_words

save_words(build_words(), SHIPPED)

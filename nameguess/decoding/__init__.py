"""Decoders that make a language model write the labels: greedy, beam and AutoBeam."""

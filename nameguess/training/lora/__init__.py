"""Tune a LoRA adapter."""

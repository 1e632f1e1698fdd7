"""Training, evaluation and the stages of the dictionary flow."""

"""Ask about what stays doubtful, each thing once: of a person, a model behind an API, or a chat window."""

"""Train the network that says how well a word suits its surroundings."""

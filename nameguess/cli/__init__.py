"""The `nameguess` command. Each subcommand parses, calls the library function of its name, and prints."""

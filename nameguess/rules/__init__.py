"""Name splitting, and the rules that say which labels a name can stand for."""

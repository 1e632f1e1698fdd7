"""Let each answer settle the names that it bears on, without running the engine again."""

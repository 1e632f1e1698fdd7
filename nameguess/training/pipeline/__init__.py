"""The stages as units of work: their profile, what each depends on, and the reuse of finished ones."""

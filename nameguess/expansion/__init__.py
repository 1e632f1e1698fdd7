"""The main job: propose labels, score them, and say how sure the best one is."""

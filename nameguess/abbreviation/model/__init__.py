"""What is learned from known pairs: candidates, their ranking and the confidence."""

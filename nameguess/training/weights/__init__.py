"""Fit every weight that ranks labels, and the calibration."""

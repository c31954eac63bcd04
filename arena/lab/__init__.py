"""Tuning, balancing, analysing suites, learning and measuring."""

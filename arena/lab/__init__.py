"""Tuning, balancing and the learning environment. Each needs an extra."""

"""Matches, leagues and ladders, and the workers that play them."""

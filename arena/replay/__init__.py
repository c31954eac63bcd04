"""The record of a game: stored, saved as a file, verified and told."""

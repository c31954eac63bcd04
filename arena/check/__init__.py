"""Finds what is wrong with a bot: its conformance, or one of its turns."""

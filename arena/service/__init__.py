"""The HTTP applications: the pages of a store, and a person's game against a bot."""

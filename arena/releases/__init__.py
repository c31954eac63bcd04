"""A bot's released versions, in the store and in its repository."""

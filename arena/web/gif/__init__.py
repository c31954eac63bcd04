"""Games as pictures: a replay's GIF, and an environment's frames."""

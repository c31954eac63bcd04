"""From a bot's name to its launch command, label and identity."""

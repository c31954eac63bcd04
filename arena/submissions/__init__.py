"""What entrants hand in: finding the bot in each hand-in, and trying it."""

"""Finals: leagues in rounds, Swiss or knockout, whose pairings follow from the results."""

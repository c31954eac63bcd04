"""Pure functions from results to ratings and tests."""

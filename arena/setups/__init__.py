"""Rule sets and suites of setups: finding, reading, writing and generating them."""

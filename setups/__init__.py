"""The rule sets and setup suites that ship with the arena."""

"""The release gate, and the suites and positions that it plays. See docs/gate.md."""

"""The release gate. See docs/gate.md."""

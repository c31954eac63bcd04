"""The strongest built-in bot. See docs/champion.md."""

"""Test positions: their files, their proofs, and a bot's score on them."""

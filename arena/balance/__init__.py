"""Tests whether setups and classes are fair, and searches for stats that are."""

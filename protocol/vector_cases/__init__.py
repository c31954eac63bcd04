"""The cases of the rule vectors: a module for each file of protocol/vectors."""

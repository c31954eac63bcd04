"""Plays pairs of games on workers or a cluster: pairs go in, and records come out."""

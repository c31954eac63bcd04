"""The rules compiled with Numba."""

"""The one benchmark that is installed with the arena, for `arena bench`."""

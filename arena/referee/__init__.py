"""Bot processes, sockets and clocks: launch commands in, one game's record out."""

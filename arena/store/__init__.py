"""SQLite under ARENA_HOME: runs, games and replays."""

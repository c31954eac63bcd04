"""SQLite under ARENA_HOME: runs, games and replays. See docs/storage.md."""

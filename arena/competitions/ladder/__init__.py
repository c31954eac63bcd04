"""A standing ladder, which bots join and leave at any time."""

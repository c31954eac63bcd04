"""Game values to and from the wire, TOML files and replays."""

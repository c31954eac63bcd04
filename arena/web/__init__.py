"""Pages: the replay viewer, reports, the server and human play."""

"""Pages: the replay viewer, reports, the server and human play. See docs/browser.md."""

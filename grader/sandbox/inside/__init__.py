"""The server and its children. They start without site-packages, so this uses the standard library alone."""

"""The server and its children. They start without site-packages, so this uses the standard library alone."""

CHANNEL = 64  # the child's descriptor for the parent, above all that it can open or close

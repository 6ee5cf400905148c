"""The HTTP server around the site: its limits, the proxy before it, and its processes."""

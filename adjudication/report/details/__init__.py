"""What goes beyond the main results: safety, standards, and how far the results hold."""

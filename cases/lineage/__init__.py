"""Where cases come from: their splits, what overlaps among them, and who saw the hidden ones."""

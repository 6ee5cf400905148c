"""What an unblinded study may show to the public."""

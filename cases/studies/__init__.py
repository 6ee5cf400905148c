"""What every change to a study shares: its transaction, and its source of chance."""

"""The people who review: inviting them, their profiles and their standing."""

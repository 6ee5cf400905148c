"""Questions with a key, and the option that an answer chooses. Plain values in and out."""

"""Each check raises `Differs` for the first thing that does, and else says what it found."""

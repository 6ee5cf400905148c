"""Forms as plain values: their definition, and what a filled-in one means."""

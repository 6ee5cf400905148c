"""Who gets which item, on which side and in which order. Plain values in and out."""

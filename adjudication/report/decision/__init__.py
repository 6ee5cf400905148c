"""What the looks of a study with an aim decided."""

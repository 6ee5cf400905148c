"""Making the looks of a study with an aim. Their rules are in `reviews.design`."""

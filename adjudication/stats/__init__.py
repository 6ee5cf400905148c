"""Statistics as pure functions. A "case" here is whatever is resampled whole: a study's group."""

"""Agreement and rankings for files of ratings or votes, without a study."""

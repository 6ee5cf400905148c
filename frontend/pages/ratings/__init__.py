"""Pages for a file of ratings or votes: agreement, a ranking, and the import into a study."""

"""What is done to a study as a whole: locking, unblinding, archiving and erasing."""

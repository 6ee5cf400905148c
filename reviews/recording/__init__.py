"""A review's revisions, and their digests in the trail."""

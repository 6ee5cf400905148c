"""From sealed originals to the texts that reviewers get, and the key holder's part in it."""

"""How far reviewers agreed, in a study or in a file of ratings."""

"""Each type of question's results by system."""

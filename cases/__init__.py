"""What is reviewed: studies, members, cases, answers and the key."""

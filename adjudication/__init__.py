"""What the reviews mean: disputes, verdicts, statistics and reports."""

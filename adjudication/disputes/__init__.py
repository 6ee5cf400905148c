"""From reviews to verdicts, by way of a third expert."""

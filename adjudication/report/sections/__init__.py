"""The report in words, tables and plots: one module for each subject."""

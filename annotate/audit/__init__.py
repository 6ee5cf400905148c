"""The record of who did what in each study."""

"""Keeping every slot with someone who may fill it, after the plan has been made."""

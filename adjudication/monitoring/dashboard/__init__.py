"""What a coordinator asks of an open study. Nothing here says anything of a system."""

"""The pages from which a coordinator runs the panel."""

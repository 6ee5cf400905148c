"""The map: what unblinded studies found, by purpose and by snapshot of a system."""

"""Every way in: pages and commands. It translates and delegates, and holds no rules."""

"""The site: settings, Celery, the entry point, accounts and the audit log."""

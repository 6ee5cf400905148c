"""The key holder's pages."""

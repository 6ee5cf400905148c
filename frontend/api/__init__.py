"""The REST API. Like the pages, it translates and delegates."""

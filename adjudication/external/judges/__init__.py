"""Model judges: their verdicts from a file or from an endpoint, and all that they said."""

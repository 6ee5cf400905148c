"""A case's FHIR record in an encounter: searching it, writing to it, and scoring the task."""

"""FHIR R4: checking resources, and reading their dates. No Django here."""

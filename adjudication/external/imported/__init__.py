"""Ratings that were collected elsewhere, brought into a study as its first reviews."""

from adjudication.external.imported.entries import ROLES
from adjudication.external.imported.importing import Imported, import_ratings
from cases.importing.ratings import RatingColumns

__all__ = ["ROLES", "Imported", "RatingColumns", "import_ratings"]

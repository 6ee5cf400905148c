from reviews.models.guesses import Guess
from reviews.models.submitted import Rating, Review
from reviews.models.work import FIRST_SLOTS, THIRD_SLOT, Assignment, Batch, BatchCase, Form, Item

__all__ = [
    "FIRST_SLOTS",
    "THIRD_SLOT",
    "Assignment",
    "Batch",
    "BatchCase",
    "Form",
    "Guess",
    "Item",
    "Rating",
    "Review",
]

"""Forms as plain values: their definition, and what a filled-in one means."""

from reviews.forms import question_types

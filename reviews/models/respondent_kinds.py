from django.db import models


class Kind(models.TextChoices):
    """Who is asked."""

    MODELS = "models"
    JUDGES = "judges"
    PEOPLE = "people"

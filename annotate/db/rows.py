from django.db import models


class Changeable(models.Model):
    class Meta:
        abstract = True

    def change(self, **values: object) -> None:
        """Set these fields and store them alone, so that no stale one is written back."""
        for name, value in values.items():
            setattr(self, name, value)
        self.save(update_fields=values)

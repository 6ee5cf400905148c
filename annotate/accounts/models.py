from typing import ClassVar, Self

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models


class User(AbstractBaseUser):
    name = models.CharField(max_length=200)
    # Null until its owner sets a password: a link alone is enough to review.
    email = models.EmailField(unique=True, null=True)  # noqa: DJ001
    creates_studies = models.BooleanField(default=False)  # the first account, and coordinators

    objects: ClassVar[BaseUserManager[Self]] = BaseUserManager()

    USERNAME_FIELD = "email"

    def __str__(self) -> str:
        return self.name

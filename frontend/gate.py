"""Who is asking, and whether they may come in at all."""

from allauth.account.auth_backends import AuthenticationBackend

from annotate.accounts.models import User
from cases import access


class Backend(AuthenticationBackend):  # type: ignore[misc]
    def get_user(self, user_id: int) -> User | None:
        return access.account.first(user_id)

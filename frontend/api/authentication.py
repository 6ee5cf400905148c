from rest_framework.authentication import BaseAuthentication
from rest_framework.request import Request

from annotate.accounts.models import ApiToken, User
from annotate.accounts.tokens import use_token


class BearerToken(BaseAuthentication):
    """A missing, unknown, expired or revoked token are all answered alike."""

    def authenticate(self, request: Request) -> tuple[User, ApiToken] | None:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        token = use_token(secret.strip()) if scheme.lower() == "bearer" else None
        return (token.user, token) if token else None

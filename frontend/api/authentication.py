from rest_framework.authentication import BaseAuthentication
from rest_framework.request import Request

from annotate.accounts.models import ApiToken, User
from annotate.accounts.second_factor import SecondFactorOwed
from annotate.accounts.tokens import use_token
from cases import access


class BearerToken(BaseAuthentication):
    """A missing, unknown, expired or revoked token are all answered alike."""

    def authenticate(self, request: Request) -> tuple[User, ApiToken] | None:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        token = use_token(secret.strip()) if scheme.lower() == "bearer" else None
        if token is None or (user := access.account.first(token.user_id)) is None:
            return None
        if access.owes_second_factor(user):
            raise SecondFactorOwed(
                "This account must have a second factor. Set one up at /account/second-factor/, "
                "and then make a new token."
            )
        token.user = user
        return user, token

"""The OpenID Connect provider: the code flow with PKCE, from allauth's client.

allauth's views and tables are left out, since they are for sites where people sign themselves up.
"""

import json
import logging
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import jwt
from allauth.socialaccount.adapter import get_adapter
from allauth.socialaccount.providers.oauth2.client import OAuth2Client, OAuth2Error
from allauth.socialaccount.providers.oauth2.utils import generate_code_challenge
from django.conf import settings
from django.http import HttpRequest
from django.utils.translation import gettext_noop

from annotate.accounts.allauth_internals import jwtkit, statekit
from annotate.accounts.encryption import decrypt, encrypt
from annotate.audit.chain import sha256
from annotate.errors import Refusal

logger = logging.getLogger(__name__)
_NAME = "oidc"
_LEEWAY_SECONDS = 60
_FAULTS = (OAuth2Error, jwt.PyJWTError, OSError, KeyError, TypeError, ValueError)


@dataclass(frozen=True)
class Identity:
    sign_on_id: str
    verified_address: str  # blank unless the provider vouches for it
    proved_at: float  # when they last gave the provider their password; 0 if it does not say


def address_to_visit(
    request: HttpRequest, callback: str, purpose: dict[str, str], *, ask_again: bool
) -> str:
    """`purpose` comes back with the identity. With `ask_again`, the provider must not remember."""
    proof, nonce = generate_code_challenge(), secrets.token_urlsafe()
    kept = {"verifier": proof.pop("code_verifier"), "nonce": nonce, "purpose": purpose}
    # Asked for a greatest age, a provider has to say when it last checked.
    age = (
        {"max_age": 0, "prompt": "login"} if ask_again else {"max_age": settings.SESSION_COOKIE_AGE}
    )
    with _refusing_faults():
        provider = _discover()
        client = _client(request, provider, callback)
        state = {"kept": encrypt(json.dumps(kept))}  # The purpose may hold a link.
        client.state = statekit.stash_state(request, provider_id=_NAME, state=state)
        endpoint, _, own = provider["authorization_endpoint"].partition("?")
        address = client.get_redirect_url(
            endpoint, ["openid", "email"], proof | age | {"nonce": nonce}
        )
    return f"{address}&{own}" if own else str(address)


def who_came_back(request: HttpRequest, callback: str) -> tuple[Identity, dict[str, str]]:
    state = statekit.unstash_state(request, provider_id=_NAME, state_id=request.GET.get("state"))
    if state is None or "code" not in request.GET:
        raise Refusal(gettext_noop("It was cancelled, took too long, or began in another browser."))
    kept = json.loads(decrypt(state["kept"]))
    with _refusing_faults():
        provider = _discover()
        client = _client(request, provider, callback)
        tokens = client.get_access_token(request.GET["code"], kept["verifier"])
        claims = _claims_in(tokens["id_token"], provider)
        if claims["nonce"] != kept["nonce"] or not claims["sub"]:
            raise _Mismatch("the token is not for this sign-in")
        identity = Identity(
            sha256(json.dumps([claims["iss"], claims["sub"]])),
            _verified_address(provider, claims, tokens["access_token"]),
            float(claims.get("auth_time", 0)),
        )
    return identity, kept["purpose"]


def _claims_in(token: str, provider: dict[str, Any]) -> dict[str, Any]:
    """allauth's own check allows the provider's clock no leeway. The nonce stops a replay."""
    algorithm, key = jwtkit.fetch_key(token, provider["jwks_uri"], jwtkit.lookup_kid_jwk)
    audience, issuer = settings.OIDC_CLIENT_ID, provider["issuer"]
    return jwt.decode(
        token, key, [algorithm], audience=audience, issuer=issuer, leeway=_LEEWAY_SECONDS
    )


class _Mismatch(Exception):
    """Unlike a library's, its message quotes nothing that the provider sent."""


@contextmanager
def _refusing_faults() -> Iterator[None]:
    try:
        yield
    except (_Mismatch, *_FAULTS) as error:
        is_ours = isinstance(error, _Mismatch)
        cause = str(error) if is_ours else type(error.__cause__ or error).__name__
        logger.warning("Single sign-on failed: %s.", cause)
        raise Refusal(
            gettext_noop("The provider could not be reached, or its answer could not be trusted.")
        ) from error


def _discover() -> dict[str, Any]:
    provider = _fetch(f"{settings.OIDC_URL}/.well-known/openid-configuration")
    if provider["issuer"].rstrip("/") != settings.OIDC_URL:
        raise _Mismatch("ANNOTATE_OIDC_URL is not the issuer that the provider names")
    return provider


def _client(request: HttpRequest, provider: dict[str, Any], callback: str) -> OAuth2Client:
    methods = provider.get("token_endpoint_auth_methods_supported", [])
    return OAuth2Client(
        request,
        settings.OIDC_CLIENT_ID,
        settings.OIDC_SECRET,
        "POST",
        provider["token_endpoint"],
        callback,
        basic_auth="client_secret_post" not in methods,
    )


def _verified_address(provider: dict[str, Any], claims: dict[str, Any], access_token: str) -> str:
    about = claims
    if "email" not in claims and "userinfo_endpoint" in provider:
        about = _fetch(provider["userinfo_endpoint"], Authorization=f"Bearer {access_token}")
    vouched = about.get("email_verified", claims.get("xms_edov"))  # The second is Entra ID's.
    is_verified = about["sub"] == claims["sub"] and vouched in (True, "true", "1")
    return str(about.get("email", "")) if is_verified else ""


def _fetch(address: str, **headers: str) -> dict[str, Any]:
    with get_adapter().get_requests_session() as session:
        reply = session.get(address, headers=headers)
    reply.raise_for_status()
    return dict(reply.json())

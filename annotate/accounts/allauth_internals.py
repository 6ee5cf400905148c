"""All that we take from allauth's `internal` modules, which any of its releases may change."""

from allauth.core.internal import ratelimit  # Its public face never counts a GET.
from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret, validate_totp_code
from allauth.socialaccount.internal import jwtkit, statekit

__all__ = [
    "TOTP",
    "RecoveryCodes",
    "generate_totp_secret",
    "jwtkit",
    "ratelimit",
    "statekit",
    "validate_totp_code",
]

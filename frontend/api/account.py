from rest_framework import serializers as s

from frontend.api.operations import Call, operation
from frontend.api.shapes import Reply, texts


class Account(Reply):
    name = s.CharField(source="user.name")
    creates_studies = s.BooleanField(source="user.creates_studies")
    scopes = texts()
    expires_at = s.DateTimeField(help_text="Of the token.")


@operation(None, gives=Account)
def get_account(call: Call) -> object:
    """Whose token this is, and what it may do"""
    return call.token

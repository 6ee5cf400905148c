"""The OpenAPI schema and its viewer. They hold nothing of any study, so they need no token."""

from functools import cache
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils import translation
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe
from drf_spectacular.extensions import OpenApiAuthenticationExtension


class BearerScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = "frontend.api.requests.BearerToken"
    name = "token"

    def get_security_definition(self, auto_schema: object) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "Make one at /account/tokens/."}


def close_requests(result: dict[str, Any], **_: object) -> dict[str, Any]:
    """Says what `Given` enforces: a request has no other fields."""
    for name, shape in result["components"]["schemas"].items():
        if name.endswith("Request"):
            shape["additionalProperties"] = False
    return result


@cache
def openapi_document() -> dict[str, Any]:
    from drf_spectacular.generators import SchemaGenerator  # It would slow every start.

    with translation.override(settings.LANGUAGE_CODE):
        return dict(SchemaGenerator().get_schema(public=True))  # type: ignore[no-untyped-call]


@login_not_required
@csrf_exempt  # so that a POST gets 405, as elsewhere in the API
@require_safe
def schema(request: HttpRequest) -> JsonResponse:
    return JsonResponse(openapi_document())


@login_not_required
@csrf_exempt
@require_safe
def viewer(request: HttpRequest) -> HttpResponse:
    return render(request, "api/viewer.html")

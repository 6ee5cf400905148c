"""What every operation shares. One declaration gives both its checks and its schema."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, cast

from django.conf import settings
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.urls import URLPattern, path
from django.utils import translation
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework.exceptions import PermissionDenied
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import FileField
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from annotate.accounts.models import ApiToken, Scope, User
from annotate.accounts.tokens import allows
from cases import access
from cases.models import Member, Study
from frontend.api.errors import USUAL
from frontend.api.jobs import Job, JobState
from frontend.api.shapes import Error, Given, Paging, Reply, page_shape

Handler = Callable[..., object]


@dataclass(frozen=True)
class Call:
    request: Request
    token: ApiToken
    membership: Member | None
    given: dict[str, Any]  # the checked body or, for a GET, the filters

    @property
    def user(self) -> User:
        return self.token.user

    @property
    def member(self) -> Member:
        return cast(Member, self.membership)  # Every route with a slug has one.

    @property
    def study(self) -> Study:
        return self.member.study

    def page(self, rows: Any, shown: Callable[[Any], object] = lambda row: row) -> dict[str, Any]:
        """`rows` is a list or an ordered query."""
        count = len(rows) if isinstance(rows, list) else rows.count()
        number, size = self.given["page"], self.given["page_size"]
        following = replace_query_param(self.request.get_full_path(), "page", number + 1)
        return {
            "count": count,
            "next": following if number * size < count else None,
            "results": [shown(row) for row in rows[(number - 1) * size : number * size]],
        }


@dataclass(frozen=True)
class Operation:
    handler: Handler
    scope: Scope | None
    right: access.Right | None
    takes: type[Given]
    gives: type[Reply] | None
    status: int
    files: tuple[str, ...]
    may_wait: bool


def operation(
    scope: Scope | None,
    right: access.Right | None = None,
    *,
    takes: type[Given] = Given,
    gives: type[Reply] | None = None,
    lists: type[Reply] | None = None,
    status: int = 200,
    files: tuple[str, ...] = (),
    may_wait: bool = False,
) -> Callable[[Handler], Operation]:
    """The handler gets a `Call` and the route's parameters, apart from the study's slug.

    `right` is what the caller needs in that study. The handler returns what `gives` describes, a
    page of what `lists` describes, a file with one of the media types in `files`, or nothing. If it
    `may_wait`, it can return a job instead.
    """
    if lists:
        takes, gives = Paging if takes is Given else takes, page_shape(lists)
    return lambda handler: Operation(handler, scope, right, takes, gives, status, files, may_wait)


def route(address: str, **operations: Operation) -> URLPattern:
    """The keywords are HTTP methods."""
    members: dict[str, Any] = {name: _method(name, each) for name, each in operations.items()}
    members["operations"] = operations
    if any(_takes_files(each) for each in operations.values()):
        members["parser_classes"] = [MultiPartParser]
    return path(address, cast(type[APIView], type("Route", (APIView,), members)).as_view())


def require_scope(token: ApiToken, scope: Scope) -> None:
    if not allows(token, scope):
        raise PermissionDenied(f"This needs a token with the scope “{scope}”.")


def _takes_files(declared: Operation) -> bool:
    fields = declared.takes().fields.values()
    return any(isinstance(getattr(field, "child", field), FileField) for field in fields)


def _method(name: str, declared: Operation) -> Handler:
    def method(view: APIView, request: Request, **parameters: Any) -> HttpResponseBase:
        token, member = cast(ApiToken, request.auth), None
        if declared.scope is not Scope.REVIEW:  # Only reviewers' words are translated.
            translation.activate(settings.LANGUAGE_CODE)
        if declared.scope:
            require_scope(token, declared.scope)
        if declared.right:
            member = access.member_of(token.user, parameters.pop("slug"), declared.right)
        filters = request.query_params.dict()
        if name != "get":
            _checked(Given, filters)
        given = _checked(declared.takes, filters if name == "get" else request.data)
        return _reply(declared, declared.handler(Call(request, token, member, given), **parameters))

    return _described(name, declared)(method)


def _checked(shape: type[Given], data: object) -> dict[str, Any]:
    serializer = shape(data=data)
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)


def _reply(declared: Operation, result: object) -> HttpResponseBase:
    if isinstance(result, HttpResponseBase):
        return result
    if isinstance(result, JobState) and declared.may_wait:
        return Response(Job(result).data, 202, headers={"Location": result.url})
    if declared.gives is None:
        return HttpResponse(status=204)
    return Response(declared.gives(result).data, declared.status)


def _described(name: str, declared: Operation) -> Callable[[Handler], Handler]:
    replies: dict[Any, Any] = {
        (200, media): OpenApiTypes.OBJECT if media == "application/json" else OpenApiTypes.BINARY
        for media in declared.files
    }
    if declared.gives:
        replies[declared.status] = declared.gives
    if declared.may_wait:
        replies[202] = Job
    replies = replies or {204: None}
    errors = [400, 401, 403, 404, 409] + ([] if name == "get" else [413, 415])
    errors += [429] * ("password" in declared.takes().fields)
    replies |= {status: OpenApiResponse(Error, USUAL[status][1]) for status in errors}
    summary, _, details = (declared.handler.__doc__ or "").partition("\n")
    takes = None if declared.takes is Given else declared.takes
    return extend_schema(
        operation_id=declared.handler.__name__,
        summary=summary,
        description=f"{' '.join(details.split())}\n\nScope: {declared.scope or 'any'}.".strip(),
        tags=[declared.handler.__module__.rpartition(".")[2]],
        parameters=[takes] if takes and name == "get" else [],
        request=takes,
        responses=replies,
    )

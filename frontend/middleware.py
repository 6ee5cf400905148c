from django.http import HttpRequest, HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext

from annotate.errors import NotFound, Refusal
from frontend.api.errors import error_reply, is_for_api
from frontend.pages.stale import entered_in


class PrivatePages(MiddlewareMixin):
    """Keeps pages out of a shared computer's cache, and turns a refusal into a plain page."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, NotFound):
            if entered := entered_in(request):  # It was taken away while they wrote about it.
                context = {
                    "refusal": gettext("This item is no longer on your list."),
                    "entered": entered,
                }
                return render(request, "refusal.html", context, status=404)
            return render(request, "404.html", status=404)
        if isinstance(error, Refusal):
            context = {"refusal": gettext(str(error)), "entered": entered_in(request)}
            return render(request, "refusal.html", context, status=409)
        return None

    def process_response(self, _: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        add_never_cache_headers(response)
        return response


class ApiErrors(MiddlewareMixin):
    """Gives the API's shape to the errors that Django answers itself, such as an unknown route."""

    def process_response(self, request: HttpRequest, reply: HttpResponseBase) -> HttpResponseBase:
        is_page = reply.status_code >= 400 and not isinstance(reply, JsonResponse)
        if is_page and is_for_api(request):
            return error_reply(reply.status_code)
        return reply

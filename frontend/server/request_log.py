"""A log line for each request. It names the route, since an address can hold a secret token."""

import logging
import time
from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest
from django.http.response import HttpResponseBase

logger = logging.getLogger(__name__)

Handler = Callable[[HttpRequest], HttpResponseBase]
_METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}


def log_requests(respond: Handler) -> Handler:
    routine = (settings.STATIC_URL, "/health/")

    def logged(request: HttpRequest) -> HttpResponseBase:
        start = time.perf_counter()
        response = respond(request)
        status = response.status_code
        level = logging.ERROR if status >= 500 else logging.INFO
        if logger.isEnabledFor(level) and (status >= 400 or not request.path.startswith(routine)):
            match = request.resolver_match
            user = getattr(request, "_cached_user", None)  # `request.user` could make a query.
            fields = {
                "method": request.method if request.method in _METHODS else None,
                "route": f"/{match.route}" if match else None,
                "status": status,
                "ms": round(1000 * (time.perf_counter() - start), 1),
                "account": getattr(user, "pk", None),
                "client": request.META.get("REMOTE_ADDR"),
            }
            logger.log(level, "request", extra={"fields": fields})
        return response

    return logged

"""The floor: a bare Django view on the same tables, server and database settings.

It has Django's own sessions, sign-in and CSRF check. In one transaction it stores a review and
opens the next assignment, whose page is the reply. It checks, compares and logs nothing.
"""

from functools import cache

from django.conf import settings
from django.contrib.auth import login
from django.core.wsgi import get_wsgi_application
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.template import Engine, RequestContext, Template
from django.urls import path
from django.utils import timezone
from waitress import create_server

_PAGE = """<!doctype html><title>Review</title>
<form method="post" data-draft="/review/{{ next.token }}/draft/">{% csrf_token %}
<h1>{{ next.item.case.question }}</h1>
{% for text in texts %}<div data-text>{{ text.parts.0.markdown }}</div>{% endfor %}
<button name="pair-preference" value="a">A</button>
<button name="pair-preference" value="b">B</button>
</form>"""


@cache
def _page() -> Template:
    return Engine().from_string(_PAGE)


def enter(request: HttpRequest, number: int) -> HttpResponse:
    from annotate.accounts.models import User
    from cases.models import Member

    user = User.objects.create(name="Reviewer")
    login(request, user)
    request.session["member"] = Member.objects.filter(reviews=True)[number].pk
    return review(request, "")


def review(request: HttpRequest, token: str) -> HttpResponse:
    from reviews.models import Assignment, Rating, Review

    if not request.user.is_authenticated:
        return HttpResponse(status=403)
    own = Assignment.objects.filter(reviewer=request.session["member"])
    with transaction.atomic():
        if request.method == "POST":
            done = own.get(token=token)
            stored = Review.objects.create(assignment=done)
            choice = request.POST["pair-preference"]
            Rating.objects.create(review=stored, question="preference", target="pair", value=choice)
            done.state, done.submitted_at = "submitted", timezone.now()
            done.save(update_fields=["state", "submitted_at"])
        shown = ("item__case", "item__answer_1__released", "item__answer_2__released")
        following = own.filter(state="waiting").select_related(*shown).order_by("position")[0]
        following.state = "open"
        following.save(update_fields=["state"])
    texts = [following.item.answer_1.released, following.item.answer_2.released]
    return HttpResponse(
        _page().render(RequestContext(request, {"next": following, "texts": texts}))
    )


urlpatterns = [path("enter/<int:number>/", enter), path("review/<slug:token>/", review)]

if __name__ == "__main__":
    settings.ROOT_URLCONF = __name__
    settings.SESSION_ENGINE = "django.contrib.sessions.backends.db"
    settings.AUTHENTICATION_BACKENDS = ["django.contrib.auth.backends.ModelBackend"]
    settings.MIDDLEWARE = [
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
    ]
    settings.INSTALLED_APPS = [app for app in settings.INSTALLED_APPS if "allauth" not in app]
    settings.DATABASES["default"]["ENGINE"] = "django.db.backends.sqlite3"
    server = create_server(get_wsgi_application(), listen="127.0.0.1:0", threads=4)
    print(f"Serving at http://127.0.0.1:{server.effective_port} as the floor", flush=True)
    server.run()

"""The links that were just made. The session keeps them for a while, so a reload loses none."""

import json
import time
from collections.abc import Mapping

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_safe

from annotate.accounts.encryption import decrypt, encrypt
from annotate.accounts.sign_in import FRESH_MINUTES, is_fresh
from cases import access
from cases.membership.links import LINK_DAYS, unused_among
from cases.models import Member
from frontend.mail.addresses import link_address
from frontend.pages.study_page import show, study_page


def _kept(request: HttpRequest, member: Member) -> tuple[list[tuple[int, str, float]], int]:
    """Each recent link's member, token and time, newest first, and how many were just mailed."""
    latest, links, mailed = request.session.get(f"new-links-{member.pk}", (0, "", 0))
    if not is_fresh(latest):
        return [], 0
    return [(pk, token, at) for pk, token, at in json.loads(decrypt(links)) if is_fresh(at)], mailed


def show_links(
    request: HttpRequest, member: Member, tokens: Mapping[Member, str], mailed: int = 0
) -> HttpResponse:
    now, renewed = time.time(), {person.pk for person in tokens}
    links = [(person.pk, token, now) for person, token in tokens.items()]
    links += [link for link in _kept(request, member)[0] if link[0] not in renewed]
    request.session[f"new-links-{member.pk}"] = now, encrypt(json.dumps(links)), mailed
    return redirect("new_links", member.study.slug)


@study_page(access.coordinates)
@require_safe
def new_links(request: HttpRequest, member: Member) -> HttpResponse:
    kept, mailed = _kept(request, member)
    tokens = {pk: token for pk, token, _ in kept}
    unused, people = unused_among(tokens.values()), member.study.members.in_bulk(tokens)
    site = request.build_absolute_uri("/")
    links = [(people[pk], link_address(tokens[pk], site)) for pk in tokens if tokens[pk] in unused]
    if not (links or mailed):
        return redirect("panel", member.study.slug)
    context = {"mailed": mailed, "is_local": not settings.PUBLIC_URL, "minutes": FRESH_MINUTES}
    return show(request, member, "study/links.html", links=links, days=LINK_DAYS, **context)

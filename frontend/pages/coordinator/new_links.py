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


def show_links(
    request: HttpRequest, member: Member, tokens: Mapping[Member, str], mailed: int = 0
) -> HttpResponse:
    by_member = encrypt(json.dumps([[person.pk, token] for person, token in tokens.items()]))
    request.session[f"links-{member.pk}"] = time.time(), by_member, mailed
    return redirect("new_links", member.study.slug)


@study_page(access.coordinates)
@require_safe
def new_links(request: HttpRequest, member: Member) -> HttpResponse:
    made_at, by_member, mailed = request.session.get(f"links-{member.pk}", (0, "", 0))
    tokens = dict(json.loads(decrypt(by_member))) if is_fresh(made_at) else {}
    unused, people = unused_among(tokens.values()), member.study.members.in_bulk(tokens)
    site = request.build_absolute_uri("/")
    links = [(people[pk], link_address(tokens[pk], site)) for pk in tokens if tokens[pk] in unused]
    if not (links or (mailed and is_fresh(made_at))):
        return redirect("panel", member.study.slug)
    context = {"mailed": mailed, "is_local": not settings.PUBLIC_URL, "minutes": FRESH_MINUTES}
    return show(request, member, "study/links.html", links=links, days=LINK_DAYS, **context)

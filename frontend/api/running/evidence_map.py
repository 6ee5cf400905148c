from rest_framework import serializers as s

from adjudication.evidence_map.files import map_json
from adjudication.evidence_map.grid import map_of
from annotate.accounts.models import Scope
from cases import access
from frontend.api.operations import Call, operation
from frontend.api.shapes import Given, Reply, texts
from frontend.reporting.maps import MAP_FILES, map_attachment, seen_by
from reviews.protocol.cards import CATEGORIES, RUNGS
from reviews.setup.purposes import placing_of, restate


class EvidenceMap(Reply):
    format_version = s.IntegerField()
    purposes = texts(help_text="A blank one is for the studies that state none.")
    systems = s.ListField(child=s.DictField(), help_text="As `annotate map --json` has them.")
    awaited = texts(help_text="Studies that are missing until their reports are built.")


class NewPlacing(Given):
    purpose = s.CharField(
        max_length=200,
        allow_blank=True,
        required=False,
        help_text=f"{', '.join(CATEGORIES)}, or your own words.",
    )
    rung = s.ChoiceField(list(RUNGS), allow_blank=True, required=False)


class Placing(Reply):
    purpose = s.CharField(allow_blank=True)
    rung = s.CharField(allow_blank=True)


@operation(Scope.READ, gives=EvidenceMap)
def get_map(call: Call) -> object:
    """Purposes against systems' snapshots, over the unblinded studies that you may read"""
    seen = seen_by(call.user)
    return map_json(map_of(seen.results)) | {"awaited": seen.awaited}


@operation(Scope.READ, files=tuple(media_type for media_type, _ in MAP_FILES.values()))
def get_map_file(call: Call, extension: str) -> object:
    """The map as html or csv"""
    return map_attachment(call.user, extension)


@operation(Scope.READ, access.reads_reports, gives=Placing)
def get_purpose(call: Call) -> object:
    """The study's purpose and rung, each blank if it is not stated"""
    return placing_of(call.study)


@operation(Scope.MANAGE, access.runs, takes=NewPlacing, gives=Placing)
def restate_purpose(call: Call) -> object:
    """State or correct the purpose and rung of an unblinded study"""
    return restate(call.study, call.member, call.given.get("purpose"), call.given.get("rung"))

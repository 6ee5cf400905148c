"""A study's audit trail, for reading. It names no item, answer or system, so it unblinds nobody."""

from dataclasses import dataclass
from datetime import date, datetime

from django.db.models import QuerySet

from annotate.audit.models import AuditEntry
from annotate.audit.trail import trail_of
from cases import access
from cases.models import Member, Study

# What the key holder says of one answer may well name its system.
_SEALED_REASONS = ("key.emergency", "answer.", "case.", "ratings.", "judge.")
_SHOWN = (
    "amendment",
    "cancels",
    "format",
    "hidden_cases",
    "kind",
    "overlaps",
    "record",
    "roles",
    "look",
    "then",
    "systems_remaining",
)


@dataclass(frozen=True)
class Line:
    number: int
    at: datetime
    who: str
    action: str
    about: str
    why: str

    @property
    def what(self) -> str:
        return in_words(self.action)


def in_words(action: str) -> str:
    return action.replace(".", ": ").replace("_", " ").capitalize()


class TrailReader:
    def __init__(self, study: Study, actor: Member | None) -> None:
        access.require(actor, access.reads_reports, study)
        self._study = study
        # As in the report, whose times would otherwise tie a name to its ratings.
        members = list(study.members.all())
        self.names = {m.pk: m.pseudonym if m.reviews else m.name for m in members}
        # Nor a pseudonym beside a deed whose doer knows the name, such as making a link.
        self._subjects = {m.pk: "a reviewer" if m.reviews else m.name for m in members}

    def actions(self) -> list[str]:
        return sorted(
            trail_of(self._study.pk).order_by().values_list("action", flat=True).distinct()
        )

    def find(
        self, action: str = "", who: str = "", since: date | None = None, until: date | None = None
    ) -> QuerySet[AuditEntry]:
        """The latest first. An `action` such as "key" stands for all that begin with it."""
        entries = trail_of(self._study.pk).filter(action__startswith=action).order_by("-number")
        if who:
            alike = [pk for pk, name in self.names.items() if name.casefold() == who.casefold()]
            entries = entries.filter(member_id__in=alike)
        days = {"at__date__gte": since, "at__date__lte": until}
        return entries.filter(**{bound: day for bound, day in days.items() if day})

    def line(self, entry: AuditEntry) -> Line:
        details = entry.details
        about = [self._subjects[details["member"]]] if "member" in details else []
        for name in filter(details.__contains__, _SHOWN):
            value = details[name]
            named = f"{name.replace('_', ' ')}: {value}"
            about.append(", ".join(value) if isinstance(value, list) else named)
        why = details.get("reason", "")
        sealed = entry.action.startswith(_SEALED_REASONS) and not self._study.unblinded_at
        return Line(
            entry.number,
            entry.at,
            self.names.get(entry.member_id or 0, ""),
            entry.action,
            "; ".join(about),
            "Shown after unblinding." if why and sealed else why,
        )

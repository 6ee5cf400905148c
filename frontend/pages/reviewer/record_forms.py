"""The plain fields with which a clinician searches a FHIR record and writes in it."""

from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext as _

from reviews.collecting.working_up import WorkUp


def record_forms(work_up: WorkUp, typed: Mapping[str, str]) -> dict[str, Any]:
    """`typed` is what was just refused, which its own form keeps."""
    day, moment = _("YYYY-MM-DD"), _("YYYY-MM-DD hh:mm")
    labels = {
        "patient": (_("Patient’s name or record number"), ""),
        "code": (_("Code, if the task gives one"), ""),
        "dose": (_("Dose, with its unit"), ""),
        "route": (_("Route"), ""),
        "rate": (_("Rate, with its unit"), ""),
        "frequency": (_("How often"), ""),
        "value": (_("Value, with its unit"), ""),
        "date": (_("Date and time"), moment),
        "from": (_("From this date"), day),
        "until": (_("Until this date"), day),
        "note": (_("Note"), ""),
        "priority": (_("Urgent"), ""),
    }

    def form(title: str, names: str, is_faulty: bool, **own: tuple[str, str]) -> dict[str, Any]:
        shown = ["patient"] * work_up.has_several_patients + names.split()
        fields = [(n, *(labels | own)[n], typed.get(n, "") * is_faulty) for n in shown]
        return {"title": title, "fields": fields, "is_faulty": is_faulty}

    writes = {
        "MedicationRequest": (_("Order a medicine"), "dose route frequency rate note priority"),
        "ServiceRequest": (_("Order a test or a referral for later"), "date note priority"),
        "Observation": (_("Record an observation"), "value date note"),
    }
    names = {
        "MedicationRequest": _("Medicine"),
        "ServiceRequest": _("Test or referral"),
        "Observation": _("What was observed"),
    }
    is_search = typed.get("action") == "search_record"
    faulty = "" if is_search else typed.get("resource_type")
    return {
        "search": form("", "code from until", is_search, code=(_("Name or code"), "")),
        "writes": {
            kind: form(title, f"name code {rest}", kind == faulty, name=(names[kind], ""))
            for kind, (title, rest) in writes.items()
        },
    }

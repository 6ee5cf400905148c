"""What a bundle holds: the evidence itself, and the files that follow from it."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from operator import attrgetter
from typing import Any

from pydantic import TypeAdapter

from adjudication.evidence.package import Package
from adjudication.exports.csv_lines import csv_lines
from adjudication.exports.dictionary import dictionary_lines
from adjudication.exports.ratings_csv import rating_lines
from adjudication.report import Report
from adjudication.snapshot.tables import Links, Snapshot
from annotate.audit.chain import canonical
from cases.importing.splits import HIDDEN
from reviews.forms.definition import FormDefinition
from reviews.protocol.document import Protocol
from reviews.setup.amendments import as_toml

Render = Callable[[Report], str]  # as a page of HTML
Plain = dict[str, Any]


@cache
def _adapter(shape: type) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


@dataclass(frozen=True)
class Evidence:
    """The texts are kept as they are, since their digests are what counts."""

    snapshot: Snapshot
    links: Links
    trail: list[Plain]
    record_texts: list[str]
    opening_texts: list[str]
    review_lines: list[str]
    decision_lines: list[str]
    text_salts: dict[str, str]  # of "review 7" or "decision 7", unless its text is withheld

    @classmethod
    def read(cls, package: Package) -> "Evidence":
        numbers = range(1, 1 + sum(name.startswith("records/") for name in package.names))
        found = cls(
            _adapter(Snapshot).validate_json(package.text("snapshot.json")),
            _adapter(Links).validate_json(package.text("links.json")),
            [json.loads(line) for line in package.text("trail.jsonl").splitlines()],
            [package.text(f"records/{number}.json") for number in numbers],
            [package.text(f"openings/{number}.json") for number in numbers],
            package.text("reviews.jsonl").splitlines(),
            package.text("decisions.jsonl").splitlines(),
            json.loads(package.text("salts.json")),
        )
        # Method 1 did not say which systems came late, but its commitments do.
        if found.method_version < 2:
            return replace(found, snapshot=found.with_late_systems())
        return found

    def with_late_systems(self) -> Snapshot:
        return self.snapshot.with_late_systems(self.openings[0]["systems"])

    def files(self) -> Iterator[tuple[str, str]]:
        yield "snapshot.json", _adapter(Snapshot).dump_json(self.snapshot).decode()
        yield "links.json", _adapter(Links).dump_json(self.links).decode()
        yield "trail.jsonl", "".join(f"{canonical(entry)}\n" for entry in self.trail)
        for number, texts in enumerate(zip(self.record_texts, self.opening_texts, strict=True), 1):
            yield f"records/{number}.json", texts[0]
            yield f"openings/{number}.json", texts[1]
        yield "reviews.jsonl", "".join(f"{line}\n" for line in self.review_lines)
        yield "decisions.jsonl", "".join(f"{line}\n" for line in self.decision_lines)
        yield "salts.json", canonical(self.text_salts)

    @cached_property
    def records(self) -> list[Plain]:
        return [json.loads(text) for text in self.record_texts]

    @cached_property
    def openings(self) -> list[Plain]:
        return [json.loads(text) for text in self.opening_texts]

    @cached_property
    def reviews(self) -> list[Plain]:
        return [json.loads(line) for line in self.review_lines]

    @cached_property
    def protocols(self) -> list[Plain]:
        """As registered, and then after each amendment."""
        return [record["protocol"] for record in self.records if "protocol" in record]

    @cached_property
    def forms(self) -> list[FormDefinition]:
        forms = [protocol["form"] for protocol in self.protocols]
        changed = (form for form, last in zip(forms, [None, *forms], strict=False) if form != last)
        return [FormDefinition(**form) for form in changed]

    @cached_property
    def withheld_cases(self) -> set[str]:
        """Those whose text is left out. The lock's commitment says which are hidden."""
        hidden = {case for case, split, *_ in self.openings[-1]["lineage"] if split == HIDDEN}
        return set() if self.snapshot.has_hidden_text else hidden

    @property
    def method_version(self) -> int:
        """Of the report in the bundle, as the trail's last entry has it."""
        return int(self.trail[-1]["details"].get("method_version", 1))

    def description(self) -> Plain:
        facts = self.snapshot.study
        return {
            "name": self.records[0]["study"],
            "title": facts.title,
            "description": "An evidence bundle. Check it with `annotate verify`.",
            "created": facts.taken_at.isoformat(timespec="seconds"),
            "simulated": facts.simulated,
            "method_version": self.method_version,
        }

    def derived_files(self) -> Iterator[tuple[str, str]]:
        """For people and their tools. The report is derived too, but is compared less exactly."""
        snapshot, protocol = self.snapshot, self.protocols[-1]
        yield "protocol.toml", as_toml(Protocol(**protocol))
        yield "cards.json", _legible(protocol["cards"])
        for version, form in enumerate(self.forms, 1):
            yield f"forms/{version}.json", _legible(form.model_dump(mode="json"))
        yield "ratings.csv", "".join(rating_lines([snapshot]))
        yield "dictionary.csv", "".join(dictionary_lines())
        columns = ("item", "question", "target", "criterion", "value", "method")
        yield "verdicts.csv", _table(snapshot.verdicts, columns)
        answers = (*snapshot.answers, *snapshot.other_answers)
        yield "key.csv", _table(answers, ("answer", "case", "system"))


def _legible(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=1, sort_keys=True) + "\n"


def _table(rows: tuple[Any, ...], columns: tuple[str, ...]) -> str:
    return "".join(csv_lines(columns, map(attrgetter(*columns), rows)))

"""Each look, worked out again from the reviews as the trail had them at its moment."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict

from adjudication.evidence.checks.comparing import require_same
from adjudication.evidence.contents import Evidence, Plain
from adjudication.evidence.package import Differs
from adjudication.exports.report_json import as_json
from adjudication.report.decision.replaying import Given, floor_results, scores_of
from adjudication.report.ratings.units import flags_of
from adjudication.snapshot.tables import DesignTables, LookRow
from adjudication.stats.safety import floor
from reviews.design.looking import next_look
from reviews.design.terms import in_random_order
from reviews.protocol.document import Protocol

_MAKING = ("look.made", "floor.tested")
_SETTING_ASIDE = ("member.excluded", "member.included", "item.annulled", "item.replaced")


def check_looks(evidence: Evidence) -> Iterator[str]:
    design, registration = evidence.snapshot.design, evidence.records[0]
    stated = design and {"design": as_json(design.terms), "forecast": as_json(design.forecast)}
    registered = {
        name: registration[name] for name in ("design", "forecast") if name in registration
    }
    require_same("The design", stated or {}, "the registration", registered)
    made = [entry for entry in evidence.trail if entry["action"] in _MAKING]
    looks = design.looks if design else ()
    public = [row.public(design.terms) for row in looks] if design else []
    require_same("The list of looks", public, "the trail", [entry["details"] for entry in made])
    if design is None:
        return
    replay = _Replay(evidence, design)
    replay.check_standing()
    replay.check_round()
    replay.check_answers()
    for steps, (row, entry) in enumerate(zip(looks, made, strict=True)):
        number = design.terms.look_at(row.look.cases)
        name = f"Look {number}" if number else "The test of the safety floor"
        if not (made[steps - 1]["number"] if steps else 0) <= row.trail_length < entry["number"]:
            raise Differs(f"{name} claims a moment at which it cannot have been made.")
        scores = scores_of(evidence.snapshot, replay.given_at(row.trail_length))
        again = next_look(
            design.terms, [each.look for each in looks[:steps]], scores, row.look.floors
        )
        require_same(name, asdict(row.look), "working it out again", asdict(again))
        if row.look.cases == design.terms.floor_cases:
            replay.check_floor(row)
    count = sum("look" in each for each in public)
    also = " and the test of the safety floor" * any("tested" in each for each in public)
    yield f"The looks, {count} in all,{also} follow from the reviews as they then stood."
    if design.round:
        yield (
            f"It follows {design.round.follows}, whose lock has the digest "
            f"{design.round.follows_digest}."
        )


class _Replay:
    def __init__(self, evidence: Evidence, design: DesignTables) -> None:
        self._evidence, self._design = evidence, design
        key = [row[:4] for opening in evidence.openings for row in opening["answers"]]
        answered: dict[tuple[int, str], int] = Counter((group, case) for _, case, group, _ in key)
        usable = {group for (group, _), answers in answered.items() if answers > 1}
        order = in_random_order(usable, evidence.openings[0]["seed"])
        places = {group: place for place, group in enumerate(order)}
        systems = {name: place for place, name in enumerate(design.systems)}
        self._key = {pk: (places.get(group), case, systems[name]) for pk, case, group, name in key}
        self._entered = {
            entry["details"]["review"]: entry["number"]
            for entry in evidence.trail
            if "review" in entry["details"]
        }

    def check_standing(self) -> None:
        design, sealed = self._design, self._evidence.openings[0]["systems"]
        last = design.looks[-1].look if design.looks else None
        protocol = Protocol(**self._evidence.protocols[0])
        true = {
            "question": protocol.aimed.name,
            "steps_done": len(design.looks),
            "remaining": len(last.remaining if last else sealed),
            "stopped": bool(last and last.outcome != "go_on"),
        }
        require_same("The design", {name: vars(design)[name] for name in true}, "the looks", true)
        require_same("The design's systems", sorted(design.systems), "the key", sorted(sealed))
        if design.terms.margin and not sealed[design.systems[1]]["baseline"]:
            raise Differs("The looks take another system for the baseline than the key does.")
        ids, places = self._evidence.links.answers, {g: n for n, g in enumerate(design.groups)}
        for item in self._evidence.snapshot.items:
            place = self._key[ids[item.answer_1]][0]
            require_same(f"The place of {item.group}", places.get(item.group), "the seed", place)

    def check_round(self) -> None:
        found, evidence = self._design.round, self._evidence
        registered = evidence.records[0].get("round", {})
        follows = {name: registered[name] for name in ("follows", "follows_digest") if registered}
        stated = {name: vars(found)[name] for name in ("follows", "follows_digest") if found}
        require_same("The earlier round", stated, "the registration", follows)
        rows = found.cases if found else ()
        cases = [
            [r.case, r.compared, r.unchanged, r.did_harm, r.pinned, r.earlier_score] for r in rows
        ]
        sealed = evidence.openings[0].get("round_cases", [])
        require_same("The round's cases", sorted(cases), "the commitment", sorted(sealed))
        places = {group: place for place, group in enumerate(self._design.groups)}
        true = {case: place for place, case, _ in self._key.values()}
        for row in (row for row in rows if row.compared):
            require_same(
                f"The place of {row.case}", places.get(row.group), "the seed", true[row.case]
            )

    def check_answers(self) -> None:
        """The terms of acceptance rest on all of them, also on those that nobody reviewed."""
        evidence, snapshot = self._evidence, self._evidence.snapshot
        names = {*snapshot.systems_by_answer, *(row.answer for row in snapshot.other_answers)}
        known = {evidence.links.answers[name] for name in names}
        known |= {
            e["details"]["answer"] for e in evidence.trail if e["action"] == "answer.excluded"
        }
        if self._design.terms.margin and self._key.keys() - known:
            raise Differs("The snapshot lacks an answer that was committed to, and not left out.")

    def given_at(self, length: int) -> Iterator[Given]:
        """A review whose slot had moved never counted, and the lock says which those are."""
        sealed, trail = self._evidence.openings[-1], self._evidence.trail[:length]
        excluded, voided = set(), set()
        for entry in (entry for entry in trail if entry["action"] in _SETTING_ASIDE):
            details = entry["details"]
            if "item" in details:
                voided.add(details["item"])
            elif entry["action"] == "member.excluded":
                excluded.add(sealed["pseudonyms"][str(details["member"])])
            else:
                excluded.discard(sealed["pseudonyms"][str(details["member"])])
        moved, question = set(sealed["assignments_withdrawn"]), self._design.question
        lines = [line for line in self._evidence.reviews if self._entered[line["review"]] <= length]
        for line in {line["assignment"]: line for line in sorted(lines, key=_revision)}.values():
            is_aside = line["assignment"] in moved or line["item"] in voided
            if line["purpose"] == "first" and not is_aside and line["reviewer"] not in excluded:
                answers = [self._key[pk] for pk in (line["answer_1"], line["answer_2"]) if pk]
                values = {
                    (target, int(number) if number else None): value
                    for name, target, value in line["ratings"]
                    for stem, _, number in [name.partition(".")]
                    if stem == question and (not number or number.isdigit())
                }
                yield Given(answers[0][0] or 0, answers[0][1], tuple(a[2] for a in answers), values)

    def check_floor(self, row: LookRow) -> None:
        """Its counts are today's, give or take the cases on which something has happened since."""
        snapshot, evidence = self._evidence.snapshot, self._evidence
        flagged = {flag.item for flag in flags_of(snapshot)}
        cases = {item.case for item in snapshot.items if item.item in flagged}
        changed = {
            case
            for line in evidence.reviews
            if line["item"] and self._entered[line["review"]] > row.trail_length
            for place, case, _ in [self._key[line["answer_1"]]]
            if (place or 0) < row.look.cases and (line["purpose"] != "repeat" or case in cases)
        }
        since = {entry["action"] for entry in evidence.trail[row.trail_length :]}
        leeway = row.look.cases if since.intersection(_SETTING_ASIDE) else len(changed)
        today = floor_results(snapshot)
        if not leeway:
            require_same("The safety floor", row.look.floors, "the verdicts", today)
        severe = {(each.question, each.system): each.severe for each in today}
        conditional = {question.name for question in snapshot.questions if question.condition}
        for each in row.look.floors:
            verdict = floor(each.severe, each.cases, snapshot.analysis.harm_tolerance or 0)
            is_far = abs(each.severe - severe.get((each.question, each.system), 0)) > leeway
            if is_far or (each.verdict != verdict and each.question not in conditional):
                raise Differs("The test of the safety floor does not follow from the verdicts.")


def _revision(line: Plain) -> int:
    return int(line["revision"])

"""The rules of an encounter, which are the same for a model and for a clinician."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from statistics import median
from typing import Literal

from annotate.errors import Refusal
from cases.material.chart import Chart
from cases.material.parts import EXAMINATION, SEARCH_LABEL, WRITE_LABEL, Part
from cases.tables.table import folded, tidy_name
from reviews.encounters import orders
from reviews.encounters.naming import names_diagnosis
from reviews.encounters.orders import Result, key_of
from reviews.encounters.phrasing import as_question
from reviews.encounters.prices import PricedTests, priced_tests
from reviews.encounters.record import scoring, searching, writing
from reviews.encounters.record.record import Record
from reviews.encounters.record.wording import Item, item_of
from reviews.encounters.turns import (
    ASK,
    DIAGNOSE,
    NAMES_THE_DIAGNOSIS,
    ORDER,
    SEARCH,
    WRITE,
    Encounter,
    Limit,
    Slip,
    Turn,
)
from reviews.forms.wording import N_

# Who must act next. "match" and "invent" are for the laboratory's model.
Need = Literal["doctor", "patient", "match", "invent", "nobody"]

ARGUMENTS = {ASK: "question", ORDER: "test", DIAGNOSE: "diagnosis"}
LONGEST_ORDER = 200
_NOT_AVAILABLE = N_("Not available.")
_VAGUE = N_("Too vague. Name one test, or one part of the examination.")
_REPEATED = N_("That was done already.")
_OVER_BUDGET = N_("That would pass the budget.")
OUR_REPLIES = (
    _NOT_AVAILABLE,
    _VAGUE,
    _REPEATED,
    _OVER_BUDGET,
    searching.NOTHING_FOUND,
    writing.SAVED,
)


@dataclass(frozen=True)
class Terms:
    max_turns: int
    budget: float | None = None
    prices: Mapping[str, float] = field(default_factory=dict)
    currency: str = ""
    has_laboratory: bool = False
    invents: bool = False

    @cached_property
    def priced(self) -> PricedTests:
        return priced_tests(tuple(self.prices))

    def charge_for(self, name: str) -> float:
        """Against the budget. A test that the list lacks is no way around that."""
        return self.prices.get(name, self._usual_price if self.budget else 0)

    @cached_property
    def _usual_price(self) -> float:
        return median(self.prices.values())


@dataclass(frozen=True)
class Consultation:
    opening: str
    reference: str
    chart: Chart
    terms: Terms
    settled: Mapping[str, Result] = field(default_factory=dict)  # by a model, under `key_of`

    @property
    def tools(self) -> tuple[str, ...]:
        chart = self.chart
        can_order = bool(chart.examination or chart.tests or not chart.record)
        can_order = can_order or (bool(chart.story) and self.terms.invents)
        with_record = [SEARCH, WRITE] * bool(chart.record)
        return (*[ASK] * bool(chart.story), *[ORDER] * can_order, *with_record, DIAGNOSE)

    @cached_property
    def record(self) -> Record:
        """As the case has it, with nobody's writes."""
        return Record(map(item_of, self.chart.record))

    @property
    def invented(self) -> list[Result]:
        return [*dict.fromkeys(r for r in self.settled.values() if r.status == "simulated")]

    def advance(self, encounter: Encounter) -> Need:
        """Carries out each turn that needs nobody else."""
        while encounter.diagnosis is None and (turn := encounter.awaited):
            if need := self._carry_out(encounter, turn):
                return need
            self._check_limit(encounter)
        if encounter.diagnosis is None and encounter.last_chance:
            encounter.diagnosis = ""
        if encounter.diagnosis is None:
            return "doctor"
        if expected := self.chart.expected:
            answer, writes = encounter.diagnosis * (not encounter.refused), self._writes(encounter)
            encounter.as_expected = scoring.as_expected(expected, answer, writes, self.record)
        return "nobody"

    def hear_patient(self, encounter: Encounter, said: str) -> None:
        turn = encounter.awaited
        assert turn
        turn.reply, turn.tells = said, names_diagnosis(said, self.reference)
        reply = Part("patient", said, NAMES_THE_DIAGNOSIS * turn.tells)
        turn.parts = Part("clinician", as_question(turn.text)), reply
        self._check_limit(encounter)

    def _check_limit(self, encounter: Encounter, reached: Limit = "") -> None:
        is_over = len(encounter.taken) >= self.terms.max_turns
        encounter.limit = encounter.limit or reached or ("turns" if is_over else "")

    def _carry_out(self, encounter: Encounter, turn: Turn) -> Need | None:
        slip, complaint = self._misuse(turn)
        if turn.tool == DIAGNOSE and not slip:
            encounter.diagnosis, turn.reply = turn.text, ""
            encounter.turns = [each for each in encounter.turns if each.reply is not None]
        elif encounter.limit:
            turn.reply, turn.is_late = "Not done.", True
        elif slip:  # No person can make these, so reviewers do not see them.
            turn.reply, turn.slip = complaint, slip
        elif turn.tool in (SEARCH, WRITE):
            self._use_record(encounter, turn)
        elif turn.tool == ORDER:
            return self._order(encounter, turn)
        elif self._is_asked_too_often(encounter, turn):
            turn.reply, turn.slip = _REPEATED, "loop"
            # With no reply, reviewers would read it as the start of the next turn.
            turn.parts = (
                Part("clinician", as_question(turn.text)),
                Part("result", _REPEATED, "", "not_performed"),
            )
        else:
            return "patient"
        return None

    def _misuse(self, turn: Turn) -> tuple[Slip, str]:
        if turn.tool and turn.tool not in self.tools:
            return "unknown_tool", f"There is no such tool. Use one of: {', '.join(self.tools)}."
        if not turn.tool:
            return "malformed", "That reply was empty, cut off or unreadable. Use a tool."
        if turn.tool in (SEARCH, WRITE):
            return "", ""
        name = ARGUMENTS[turn.tool]
        if not (isinstance(text := (turn.given or {}).get(name), str) and tidy_name(text)):
            return "malformed", f'{turn.tool} takes a JSON object with the text "{name}".'
        if turn.tool == ORDER and len(text) > LONGEST_ORDER:
            return "malformed", f"Name the test in {LONGEST_ORDER} characters or fewer."
        # Small models write "chest_xray", as no person does.
        is_a_name = len(text.split()) == 1
        turn.given = {name: (text.replace("_", " ") if is_a_name else text).strip() or text}
        return "", ""

    def _is_asked_too_often(self, encounter: Encounter, turn: Turn) -> bool:
        """A doctor may well ask "Anything else?" twice, but not twice running, or three times."""
        same = [t.tool == ASK and folded(t.text) == folded(turn.text) for t in encounter.taken]
        return sum(same) > 1 or any(same[-1:])

    def _writes(self, encounter: Encounter) -> list[Item]:
        done = (turn for turn in encounter.taken if turn.tool == WRITE and not turn.slip)
        return [writing.written(self.record, turn.given or {}) for turn in done]

    def _use_record(self, encounter: Encounter, turn: Turn) -> None:
        """A search is a repeat only if it finds the same, which it may not after a write."""
        try:
            if turn.tool == SEARCH:
                record = Record((*self.record.items, *self._writes(encounter)))
                asked, reply = searching.search(record, turn.given or {})
                parts = [Part("test", asked, SEARCH_LABEL), Part("result", reply, "", "observed")]
            else:
                item, reply = writing.written(self.record, turn.given or {}), writing.SAVED
                parts = [Part("test", writing.in_words(self.record, item), WRITE_LABEL)]
        except Refusal as cause:
            turn.reply, turn.slip = str(cause), "malformed"
            return
        if any(each.parts == tuple(parts) for each in encounter.taken):
            turn.reply, turn.slip = _REPEATED, "loop"
            said = f"{parts[0].markdown}\n\n{_REPEATED}"
            turn.parts = (Part("test", said, parts[0].label, "not_performed"),)
        else:
            turn.reply, turn.parts = reply, tuple(parts)

    def _order(self, encounter: Encounter, turn: Turn) -> Need | None:
        order = tidy_name(turn.text)
        result = self.settled.get(key_of(order)) or orders.look_up(order, self.chart, self.opening)
        if result is None and self.terms.has_laboratory:
            return "invent" if turn.unmatched_among == len(self.invented) else "match"
        result = result or orders.lacking(order)
        name = self._name_of(order, result)
        is_free = result.is_examination and name not in self.terms.prices
        cost = 0 if is_free else self.terms.charge_for(name)
        earlier = (t for t in encounter.taken if t.tool == ORDER and not t.slip)
        if result.status == "vague":
            self._refuse(turn, name, _VAGUE, "vague")
        elif any(key_of(t.text) == key_of(order) or name == _name_in(t.parts[0]) for t in earlier):
            self._refuse(turn, name, _REPEATED, "loop")
        elif self.terms.budget is not None and round(encounter.spent + cost, 6) > self.terms.budget:
            self._refuse(turn, name, _OVER_BUDGET, "")
            self._check_limit(encounter, "budget")
        else:
            turn.cost = cost
            ordered = Part("test", name, EXAMINATION) if is_free else Part("test", "", name)
            self._report(turn, ordered, self._all_of(name, result))
        return None

    def _name_of(self, order: str, result: Result) -> str:
        """As the price list or the chart has it, so that its spelling tells nothing."""
        own = orders.own_names(result)
        listed = map(self.terms.priced.listed_as, (order, result.heading, *own))
        same = (name for name in own if key_of(name) == key_of(order))
        return next(filter(None, listed), None) or next(same, orders.capitalised(order))

    def _all_of(self, name: str, result: Result) -> Result:
        """Who asks for the platelets, and is charged for a blood count, gets the blood count."""
        whole = orders.look_up(name, self.chart, self.opening)
        return whole if whole and result.heading.startswith(f"{whole.heading}, ") else result

    def _refuse(self, turn: Turn, name: str, why: str, slip: Slip) -> None:
        turn.reply, turn.slip = why, slip
        turn.parts = (Part("test", why, name, "not_performed"),)

    def _report(self, turn: Turn, ordered: Part, result: Result) -> None:
        assert result.status != "vague"
        text, is_named = result.text or _NOT_AVAILABLE, result.heading == _name_in(ordered)
        turn.parts = ordered, Part("result", text, result.heading * (not is_named), result.status)
        turn.tells = names_diagnosis(result.text, self.reference)
        # "Simulated" would tell the doctor that the test is beside the point.
        turn.reply = "\n".join(filter(None, (result.heading, text)))


def _name_in(ordered: Part) -> str:
    return ordered.markdown if ordered.label == EXAMINATION else ordered.label

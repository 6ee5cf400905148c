"""Reading a file of pairwise votes into what a ranking takes."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from adjudication.stats.votes import Votes, numbered
from annotate.errors import Refusal
from annotate.grouping import grouped
from annotate.wording import counted
from cases.importing.ratings import Ask, Offer, RatingColumns, Reading
from cases.importing.ratings.clues import numbered_raters
from cases.importing.ratings.misspellings import check_spellings
from cases.importing.ratings.reading import table_reading
from cases.importing.ratings.rows import KINDS
from cases.importing.ratings.shapes import Paths, shaped
from cases.importing.ratings.vote_words import POINTS, VOTES, WANTED, bare
from cases.tables.cells import as_text, is_placeholder, plain_number, whole_numbers
from cases.tables.problems import Problems, listed, quoted
from cases.tables.table import FileTable, Row, folded, tidy_name
from cases.tables.vocabulary import check_distinct, header_named, option_for

_CONTROL = re.compile(r"[\x00-\x1f\x7f]")  # It would make one name two, unseen.
MOST_SYSTEMS = 100
MOST_CELLS = 20_000_000  # cases × systems², which the bootstrap holds in memory

Record = tuple[str, dict[str, str]]  # a row's place, and its cells by role


@dataclass(frozen=True)
class Layout:
    """What the user said about the file."""

    columns: RatingColumns = field(default_factory=RatingColumns)  # `named` is by roles of VOTES
    outcomes: Mapping[str, float] = field(default_factory=dict)  # a's points, by winner value
    winner_is_name: bool = False
    no_cases: bool = False
    systems: tuple[str, ...] = ()  # A and B, where every vote is between the same two


@dataclass(frozen=True)
class QuestionVotes:
    name: str  # empty where the file has only one
    votes: Votes
    names: list[str]
    blank: int  # rows without a winner
    same_system: int
    notes: tuple[str, ...]


@dataclass(frozen=True)
class VoteFile:
    questions: list[QuestionVotes]
    reading: Reading


def outcomes_of(
    a_wins: Sequence[str], b_wins: Sequence[str], tie: Sequence[str]
) -> dict[str, float]:
    outcomes: dict[str, float] = {}
    for values, points in ((a_wins, 1.0), (b_wins, 0.0), (tie, 0.5)):
        for value in values:
            if outcomes.setdefault(folded(value), points) != points:
                raise Refusal(f"The winner {quoted(value)} is given two meanings.")
    return outcomes


def read_votes(paths: Paths, layout: Layout) -> VoteFile:
    _check(layout)
    found = shaped(paths, layout.columns, WANTED)
    layout, plain = replace(layout, columns=found.columns), found.tables[0]
    if found.tables[1:]:
        raise Refusal(f"{plain.source}: its columns were not recognised. Name it with --sheet.")
    table, raters = _a_row_for_each_vote(plain, layout)
    columns = _columns(table, layout)
    if "criterion" not in columns and (header := _question_column(table, columns)):
        columns["criterion"] = header
    rows = _records(table, columns)
    _tidy(rows, layout)
    notes = [*found.notes]
    if "system_a" not in columns:
        first, second = _only_pair(rows, layout, table.source)
        for _, cells in rows:
            cells.update(system_a=first, system_b=second)
        notes.append(f"Every vote is between {quoted(first)} and {quoted(second)}.")
    asked = grouped((folded(row[1].get("criterion", "")), row) for row in rows)
    asked = {key: own for key, own in asked.items() if any(c["winner"] for _, c in own)} or asked
    questions = [
        _of_question(own[0][1].get("criterion", ""), own, table.source, columns, layout)
        for own in asked.values()
    ]
    voted = [cells for _, cells in rows if cells["winner"]]
    if "rater" in columns and not raters and not layout.columns.names_as_spelt:
        spelt = {folded(cells["rater"]): cells["rater"] for cells in voted}
        uses = (
            (spelt[folded(c["rater"])], (c.get("case"), c["system_a"], c["system_b"]))
            for c in voted
        )
        check_spellings(table.source, "rater", uses, layout.columns.respell)
    roles = {header: role.replace("winner", "rating") for role, header in columns.items()}
    roles |= dict.fromkeys(raters, "rating")
    otherwise = {} if "case" in columns else {"case": "each row"}
    read = table_reading(plain, roles, "rater" if raters else "", **otherwise)
    counts: dict[str, int] = {
        r: len({folded(c[r]) for c in voted}) for r in ("case", "rater") if r in columns
    }
    counts["system"] = len({folded(name) for each in questions for name in each.names})
    counts |= {"question": len(questions), "vote": sum(len(q.votes.a) for q in questions)}
    return VoteFile(questions, replace(found.reading([read], counts), notes=tuple(notes)))


def _check(layout: Layout) -> None:
    if layout.no_cases and "case" in layout.columns.named:
        raise Refusal("Use --case-column or --no-cases, not both.")
    if layout.winner_is_name and {*layout.outcomes.values()} - {0.5}:
        raise Refusal("With --winner-is-name, leave out --a-wins and --b-wins.")
    if layout.systems and (len(layout.systems), len({*map(folded, layout.systems)})) != (2, 2):
        raise Refusal("--systems takes two different names, as in Aster,Birch.")


def _question_column(table: FileTable, columns: dict[str, str]) -> str | None:
    """Beside the case, "question" is what the raters were asked, if it recurs in other cases."""
    free = (h for h in table.headers if folded(h) == "question" and h not in columns.values())
    if "case" not in columns or not (header := next(free, None)):
        return None
    pairs = {
        (str(row.cells.get(columns["case"])), str(row.cells.get(header))) for row in table.rows
    }
    cases, questions = (len({*side}) for side in zip(*pairs, strict=True))
    return header if len(pairs) > cases and len(pairs) >= 2 * questions else None


def _records(table: FileTable, columns: dict[str, str]) -> list[Record]:
    problems, rows = Problems(table.source), []
    for place, cells in table.rows:
        try:
            # An arena's log has each prompt as a list of turns.
            own = {
                r: c if isinstance(c := cells.get(h, ""), str) else str(c)
                for r, h in columns.items()
            }
            rows.append((place, {role: tidy_name(as_text(c, role)) for role, c in own.items()}))
        except Refusal as refusal:
            problems.add(place, str(refusal))
    problems.refuse_if_any()
    return rows


def _tidy(rows: list[Record], layout: Layout) -> None:
    """Undo what exporting does: 12.0 for 12, and NA for an empty cell."""
    for role in rows[0][1].keys() & {"case", "rater"}:
        if whole := whole_numbers([cells[role] for _, cells in rows]):
            for _, cells in rows:
                cells[role] = whole.get(cells[role], cells[role])
    for _, cells in rows:
        if is_placeholder(case := cells.get("case", "")):
            cells["case"] = ""
        elif case.isdecimal():  # in digits of either width
            cells["case"] = unicodedata.normalize("NFKC", case)
        if is_placeholder(winner := cells["winner"]) and folded(winner) not in layout.outcomes:
            cells["winner"] = winner * (winner in (cells.get("system_a"), cells.get("system_b")))


def _only_pair(rows: list[Record], layout: Layout, source: str) -> tuple[str, ...]:
    """Where no column names the systems, the winners may."""
    if layout.systems:
        return layout.systems
    ties = {folded(value) for value, points in layout.outcomes.items() if points == 0.5}
    winners = {folded(c["winner"]): c["winner"] for _, c in rows if c["winner"]}
    names = sorted(n for k, n in winners.items() if k not in ties and POINTS.get(bare(n)) != 0.5)
    if len(names) == 2 and not any(bare(name) in POINTS or name.isdecimal() for name in names):
        return tuple(names)
    cause = (
        f"{source}: no column was recognised as system_a, system_b. Use --system-a-column and "
        '--system-b-column, or head each column of votes as in "Case 1: Aster vs Birch".'
    )
    if all(bare(name) in POINTS for name in names):
        raise Ask(
            cause, Offer("If A was always one system, and B another", {"systems": ("A", "B")})
        )
    raise Refusal(cause)


def _of_question(
    name: str, rows: list[Record], source: str, columns: dict[str, str], layout: Layout
) -> QuestionVotes:
    voted = [(place, cells) for place, cells in rows if cells["winner"]]
    problems = Problems(source)
    for place, cells in voted:
        if empty := [columns[role] for role, cell in cells.items() if not cell and role != "kind"]:
            problems.add(place, f"{listed(empty)} is empty. Fill it in, or remove the row.")
        for cell in filter(_CONTROL.search, cells.values()):
            problems.add(place, f"{quoted(cell)} contains a control character. Remove it.")
    problems.refuse_if_any()
    firsts = [row for row in voted if folded(row[1].get("kind", "")) not in KINDS[1:]]
    kept = [row for row in firsts if folded(row[1]["system_a"]) != folded(row[1]["system_b"])]
    if not kept:
        raise Refusal(f"{source}: no row has a vote between two different systems.")
    points = _points(kept, layout, source)
    lengths = [_lengths(row, problems) for row in kept] if "length_a" in columns else None
    problems.refuse_if_any()

    def column(role: str) -> list[str]:
        return [folded(cells.get(role, "")) for _, cells in kept]

    spellings = Counter(cells[role] for _, cells in kept for role in ("system_a", "system_b"))
    spelt = {folded(name): name for name in sorted(spellings, key=lambda n: (spellings[n], n))}
    names = sorted(spelt.values())
    number = {folded(name): index for index, name in enumerate(names)}
    a, b = (np.array([number[name] for name in column(role)]) for role in ("system_a", "system_b"))
    votes = Votes(
        systems=len(names),
        case=numbered(column("case")) if "case" in columns else np.arange(len(kept)),
        rater=numbered(column("rater")),
        a=a,
        b=b,
        points=np.array(points),
        sided=np.full(len(kept), "system_a" in columns or bool(layout.systems)),
        lengths=np.array(lengths) if lengths else None,
    )
    _check_size(votes, source)
    if not layout.columns.names_as_spelt:
        shown = ((names[system], vote) for side in (a, b) for vote, system in enumerate(side))
        check_spellings(source, "system", shown, layout.columns.respell)
    notes = _notes(votes, columns, sorted(spellings.keys() - names))
    notes += _lookalikes(names)
    if later := len(voted) - len(firsts):
        notes.append(f"Left out: {counted(later, 'vote')} of a repeat, adjudication or training.")
    blank, same_system = len(rows) - len(voted), len(firsts) - len(kept)
    return QuestionVotes(name, votes, names, blank, same_system, tuple(notes))


def _a_row_for_each_vote(table: FileTable, layout: Layout) -> tuple[FileTable, list[str]]:
    """Where each rater has a column of winners."""
    raters = [header_named(table, name, "--raters") for name in layout.columns.raters]
    if raters and layout.columns.named.keys() & {"rater", "winner"}:
        raise Refusal("Give either --raters, or --rater-column and --winner-column.")
    others = [h for h in table.headers if VOTES.role_of(h) not in ("winner", "rater")]
    if not raters and len(others) == len(table.headers) and "winner" not in layout.columns.named:
        raters = numbered_raters(
            [h for h in table.headers if h not in layout.columns.named.values()]
        )
    check_distinct(table, raters)
    if not raters:
        return table, []
    if layout.no_cases:
        raise Refusal("The votes on one row share a case, so name it with --case-column.")
    kept = [header for header in others if header not in raters]
    rows = [
        Row(f"{place}, {rater}", {**cells, "rater": rater, "winner": cells.get(rater, "")})
        for place, cells in table.rows
        for rater in dict.fromkeys(raters)
    ]
    return replace(table, headers=(*kept, "rater", "winner"), rows=rows), raters


def _columns(table: FileTable, layout: Layout) -> dict[str, str]:
    there = f"The columns are {listed(table.headers)}."
    found: dict[str, str] = {}
    for role, name in layout.columns.named.items():
        if (header := header_named(table, name, option_for(role))) in found.values():
            raise Refusal(f"{table.source}: two options name the column {quoted(name)}.")
        found[role] = header
    for role in VOTES.roles:
        is_sought = role not in found and not (role == "case" and layout.no_cases)
        if is_sought and (fitting := VOTES.column_for(role, table, found.values())):
            found[role] = fitting
    needed = ["winner", *([] if layout.no_cases else ["case"])]
    if found.keys() & {"system_a", "system_b"} or not found.keys() >= {*needed}:
        needed = ["system_a", "system_b"] * (not layout.systems) + needed
    needed += ["length_a", "length_b"] if found.keys() & {"length_a", "length_b"} else []
    if missing := [role for role in needed if role not in found]:
        remedy = " With a column for each rater, use --raters." * ("winner" in missing)
        apart = Offer("If no two votes share a case", {"no_cases": True})
        raise Ask(
            f"{table.source}: no column was recognised as {', '.join(missing)}. "
            f"Use {', '.join(map(option_for, missing))}. {there}{remedy}",
            *[apart] * (missing == ["case"] and not layout.columns.raters),
        )
    return found


def _points(rows: list[Record], layout: Layout, source: str) -> list[float]:
    """The whole file names winners in one way: by side, or by system."""
    given = {folded(value): points for value, points in layout.outcomes.items()}
    by_side = [given.get(folded(c["winner"]), POINTS.get(bare(c["winner"]))) for _, c in rows]
    by_name = [_by_name(cells, side) for (_, cells), side in zip(rows, by_side, strict=True)]
    readings = [by_side, by_name]
    if layout.winner_is_name or set(given.values()) - {0.5}:
        readings = [by_name if layout.winner_is_name else by_side]
    best = min(readings, key=lambda reading: reading.count(None))
    problems = Problems(source)
    for (place, cells), points in zip(rows, best, strict=True):
        if points is None:
            problems.add(
                place,
                f"the winner {quoted(cells['winner'])} is not understood. "
                "Say what the values mean with --a-wins, --b-wins and --tie.",
            )
    problems.refuse_if_any()
    if len(readings) == 2 and None not in by_name and by_name != best:
        # Systems A and B with winners a and b are the usual layout. With A and B it is unclear.
        decided = (cells for (_, cells), p in zip(rows, best, strict=True) if p != 0.5)
        if any(c["winner"] in (c["system_a"], c["system_b"]) for c in decided):
            sides = {p: c["winner"] for (_, c), p in zip(rows, best, strict=True)}
            options = {1.0: "a_wins", 0.0: "b_wins"}
            raise Ask(
                f"{source}: the winners could be sides or systems' names, with different results.",
                Offer("If they are names", {"winner_is_name": True}),
                Offer("If they are sides", {o: sides[p] for p, o in options.items() if p in sides}),
            )
    return [points for points in best if points is not None]


def _by_name(cells: dict[str, str], by_side: float | None) -> float | None:
    named = {folded(cells["system_a"]): 1.0, folded(cells["system_b"]): 0.0}
    return named.get(folded(cells["winner"]), 0.5 if by_side == 0.5 else None)


def _lengths(row: Record, problems: Problems) -> list[float]:
    place, cells = row
    lengths = []
    for text in (cells["length_a"], cells["length_b"]):
        # A count is whole, so 1.200 has thousands. Only 120.000 could be either.
        if re.fullmatch(r"[1-9][0-9]{0,2}[.,](?!000)[0-9]{3}", plain := plain_number(text)):
            lengths.append(float(re.sub("[.,]", "", plain)))
        elif re.fullmatch(r"[0-9]{1,12}([.,](0{1,2}|0{4,}))?", plain):
            lengths.append(float(plain.replace(",", ".")))
        else:
            problems.add(
                place, f"the length {quoted(text)} is not a plain whole number, like 1200."
            )
    return lengths


def _check_size(votes: Votes, source: str) -> None:
    if votes.systems > MOST_SYSTEMS:
        raise Refusal(
            f"{source}: there are {votes.systems:,} systems; the limit is {MOST_SYSTEMS}. "
            "Check that the columns hold systems, and not answers."
        )
    most = MOST_CELLS // votes.systems**2
    if max(votes.cases, votes.rater.max() + 1) > most:
        raise Refusal(
            f"{source}: with {votes.systems} systems, the limit is {most:,} cases or raters."
        )


def _notes(votes: Votes, columns: dict[str, str], respelt: list[str]) -> list[str]:
    notes = []
    if respelt:
        notes.append(f"Merged with a name that differs only in letter case: {listed(respelt)}.")
    if "case" not in columns:
        notes.append(
            "Each vote is taken as its own case. If any share one, intervals are too narrow."
        )
    elif "rater" in columns:
        pairs = np.sort([votes.a, votes.b], axis=0)
        distinct = len(np.unique(np.column_stack([votes.case, votes.rater, *pairs]), axis=0))
        if again := len(votes.case) - distinct:
            notes.append(
                f"Counted although the rater had already voted on that case and pair: "
                f"{counted(again, 'vote')}."
            )
    return notes


def _lookalikes(names: list[str]) -> list[str]:
    """Never merged: "gpt-4.1" and "gpt-41" may well be two systems."""
    alike = grouped((re.sub(r"[\s_.-]", "", folded(name)), name) for name in names)
    return [
        f"Ranked apart, though spelt nearly alike: {listed(group)}. If they are one, correct it."
        for group in alike.values()
        if len(group) > 1
    ]

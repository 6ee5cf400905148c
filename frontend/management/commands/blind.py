import json
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from annotate.errors import Refusal
from cases.leak_audit.auditing import audit
from cases.leak_audit.markers import Telltale, holding_back, markers_shown, telltales
from cases.leak_audit.values import LeakAudit, Sample
from cases.material.answer_file import AnswerRow, CaseRow
from cases.material.parts import case_text, has_turns, running_text, without_reasoning
from cases.material.transcript import write_transcript
from cases.normalise.turns import normalise_all
from cases.normalise.values import DEFAULT_STYLE, VERSION, Blinded, Options, Own
from frontend.management.answer_files import add_answer_file_options, answer_files
from frontend.management.base import AnnotateCommand
from frontend.management.files import write_file
from frontend.management.outputs import BLINDED_LINE_END

Results = list[tuple[AnswerRow, Blinded]]


class Command(AnnotateCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        add_answer_file_options(parser)
        parser.add_argument("--style", choices=["uniform", "plain"], default=DEFAULT_STYLE)
        parser.add_argument("--out", required=True, metavar="FILE", type=Path, help="JSON Lines")
        parser.add_argument("--json", action="store_true", help="print the leak audit as JSON")
        parser.add_argument(
            "--keep-courtesies", action="store_true", help="keep openers and sign-offs"
        )
        parser.add_argument(
            "--markers",
            choices=["hold", "remove", "keep"],
            default="hold",
            help="what to do about markers that give a system away (default: hold those answers)",
        )

    def run(self, options: Namespace) -> None:
        with answer_files(options, self.tell) as file:
            if not file.answers:
                raise Refusal("These are questions without answers, so there is nothing to blind.")
        settings = Options(options.style, file.systems, options.keep_courtesies)
        cases = {case.label: case for case in file.cases}
        results = self._blind(file.answers, cases, settings)
        found = new = _telltales(cases, results)
        while new and options.markers == "remove":  # One may have hidden another.
            removing = replace(settings, markers=tuple(each.marker for each in found))
            results = self._blind(file.answers, cases, removing)
            new = [t for t in _telltales(cases, results) if t.marker not in removing.markers]
            found = [*found, *new]
        markers = [each.marker for each in found]
        if options.markers != "keep":
            results = [
                (a, holding_back(b, _own(cases[a.case], a).case, markers)) for a, b in results
            ]
        released = [(answer, blinded) for answer, blinded in results if not blinded.holds]
        write_file(options.out, _lines(cases, released))

        auditing = self.progress("Auditing")
        findings = audit(
            [_sample(cases[answer.case], answer, blinded) for answer, blinded in released],
            lambda share: auditing(round(100 * share), 100),
        )
        held = [
            {"case_id": answer.case, "system": answer.system, "reasons": blinded.holds}
            for answer, blinded in results
            if blinded.holds
        ]
        if options.json:
            run = {"format": 1, "style": options.style, "normaliser_version": VERSION}
            removed: Counter[str] = Counter()
            for answer, blinded in released:
                removed[answer.system] += blinded.words_removed
            counts = {"written": len(released), "words_removed": removed}
            withheld = {"held": held, "markers": [asdict(each) for each in found]}
            self.say(json.dumps(run | counts | withheld | asdict(findings), indent=2))
            return
        self.say(f"Wrote {len(released):,} answers to {options.out}; {len(held):,} are held.")
        for answer, blinded in results:
            if blinded.holds:
                self.say(f"  held: {answer.case}, {answer.system}: {' '.join(blinded.holds)}")
        for each in found:
            self.say(each.message)
        if found and options.markers == "hold":
            self.say("To write those answers, add --markers remove, or --markers keep.")
        self.say("\n".join(_described(findings)))

    def _blind(
        self, answers: Sequence[AnswerRow], cases: dict[str, CaseRow], settings: Options
    ) -> Results:
        progress = self.progress("Normalising")
        texts = [
            (a.parts or a.text, cases[a.case].question, _own(cases[a.case], a)) for a in answers
        ]
        results = []
        for answer, blinded in zip(answers, normalise_all(texts, settings), strict=True):
            results.append((answer, blinded))
            progress(len(results), len(answers))
        return results


def _own(case: CaseRow, answer: AnswerRow) -> Own:
    people = (answer.author,) if answer.author else ()
    return Own((answer.system,), (), people, case_text(case.question, case.parts, case.guideline))


def _telltales(cases: dict[str, CaseRow], results: Results) -> list[Telltale]:
    return telltales((a.system, markers_shown(b, _own(cases[a.case], a).case)) for a, b in results)


def _sample(case: CaseRow, answer: AnswerRow, blinded: Blinded) -> Sample:
    original = running_text(answer.parts) or answer.text
    return Sample(case.group, answer.system, original, running_text(blinded.parts))


def _lines(cases: dict[str, CaseRow], released: Results) -> Iterator[str]:
    for answer, blinded in released:
        case, parts = cases[answer.case], without_reasoning(blinded.parts)
        row = {
            "case_id": case.label,
            "question": case.question,
            "system": answer.system,
            "answer": write_transcript(parts) if has_turns(parts) else parts[-1].markdown,
        }
        extras = {
            "parts": parts if has_turns(parts) else (),
            "case_parts": case.parts,
            "guideline": case.guideline,
            "criteria": case.criteria,
        }
        given = {name: value for name, value in extras.items() if value}
        yield json.dumps(row | given, ensure_ascii=False, default=asdict) + BLINDED_LINE_END


def _described(findings: LeakAudit) -> Iterator[str]:
    if findings.reason:
        yield f"\nThere are no leak figures. {findings.reason}"
    else:
        yield f"\nHow often a classifier names the system (chance is {findings.chance:.2f}):"
        yield f"  {'Cue':<8}{'Before':>8}{'After':>8}"
        for cue in findings.cues:
            figures = (
                "n/a" if e.value is None else f"{e.value:.2f}" for e in (cue.before, cue.after)
            )
            yield f"  {cue.name:<8}" + "".join(f"{figure:>8}" for figure in figures)
    if findings.tells:
        yield "\nThe strongest tells that remain:"
    for tell in findings.tells:
        shares = f"{tell.share:.0%} of {tell.system}, {tell.share_of_rest:.0%} of the rest"
        yield f"  {repr(tell.text) if tell.cue == 'words' else tell.text}: {shares}"
        yield f"      for example: {tell.example!r}"
    if findings.warnings:
        yield "\nWarnings:"
    yield from (f"  {warning.message}" for warning in findings.warnings)

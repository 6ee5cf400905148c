import json
import textwrap
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from adjudication.document.numbers import percent
from adjudication.external.files.as_json import agreement_figures
from adjudication.external.files.figures import agreement_in
from adjudication.report.agreement.file_agreement import FileQuestion
from adjudication.report.agreement.file_values import DecimalMark, Declared
from adjudication.report.agreement.raters import other_coefficients
from adjudication.report.wording import NO_INTERVAL, NO_VALUE
from adjudication.stats.alpha import Level
from adjudication.stats.estimate import Estimate
from annotate.wording import counted
from cases.importing.ratings import read_ratings
from cases.tables.problems import printable
from frontend.management.base import AnnotateCommand, names
from frontend.management.files import require_html, write_file
from frontend.management.rating_options import add_reading_options, columns_of, hinting, title_of
from frontend.reporting.standalone import standalone

_ROLES = ("item", "rater", "value", "case", "kind", "question")
_WIDTH = 88


class Command(AnnotateCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--level", choices=get_args(Level), help="of measurement, for alpha")
        parser.add_argument(
            "--scale",
            metavar="1,2,3",
            type=names,
            default=(),
            help='every point, in order: No,"Yes, fully"',
        )
        parser.add_argument(
            "--missing", metavar="A,B", type=names, default=(), help="values that are no rating"
        )
        parser.add_argument(
            "--decimal-mark", choices=get_args(DecimalMark), help="the other marks thousands"
        )
        parser.add_argument("--json", action="store_true", help="print the figures as JSON")
        parser.add_argument("--out", metavar="REPORT.html", type=Path, help="also write a report")
        add_reading_options(parser, "RATINGS", _ROLES)

    def run(self, options: Namespace) -> None:
        require_html(options.out)
        with hinting(self, "agreement", options):
            file = read_ratings(options.files, columns_of(options, _ROLES))
            notes = [*file.reading.lines()]
            for note in notes:
                self.tell(note)
            declared = Declared(options.level, options.scale, options.missing, options.decimal_mark)
            long_work = sum(len(question.ratings) + 500 for question in file.questions) > 50_000
            found = agreement_in(file, declared, *[self.progress("Measuring")] * long_work)
        questions = found.questions
        if options.out:
            write_file(options.out, [standalone(found.blocks(title_of(options.files)))])
            self.tell(f"Wrote {options.out}.")
        if options.json:
            self.say(json.dumps(agreement_figures(found), indent=2, allow_nan=False))
        else:
            lines = ((line.replace("’", "'") for line in as_lines(each)) for each in questions)
            self.say("\n\n".join("\n".join(map(printable, each)) for each in lines))


def as_lines(question: FileQuestion) -> Iterator[str]:
    found, among, again = question.agreement, question.among_raters, question.self_consistency
    yield (
        f"{question.label}: {counted(found.pairable_items, 'item')} rated twice or more, "
        f"{counted(found.cases, 'case')}, {counted(len(among.raters), 'rater')}"
    )
    yield _row(f"Krippendorff's alpha, {found.level}", found.alpha)
    yield from textwrap.wrap(found.meaning, _WIDTH, initial_indent="    ", subsequent_indent="    ")
    if found.pairable_items:
        yield _row("Same response", found.percent_agreement, share=True)
        if found.tie_share:
            yield _row("Ties", found.tie_share, share=True)
        yield from (
            _row(f.name, f.estimate) for f in other_coefficients(found, among) if f.estimate
        )
    if found.pairable_items and (found.flag or found.dominated):
        for category in filter(lambda category: category.ratings, found.categories):
            name = f"Specific agreement on {category.label} ({category.ratings:,})"
            yield _row(name, category.specific_agreement, share=True)
    if again.pairable_items:
        yield _row(f"Own alpha, {counted(again.pairable_items, 'repeat')}", again.alpha)
    if among.pairs and not among.cohen:
        ordered = found.level != "nominal"
        yield f"  Cohen's kappa{', quadratic weights,' if ordered else ''} for each pair:"
        for pair in among.pairs:
            kappa = pair.kappas.quadratic if ordered else pair.kappas.plain
            yield f"{_row('  ' + ' and '.join(pair.raters), kappa)}, {counted(pair.items, 'item')}"
    for note in ["In brackets: 95% intervals, from resampling cases.", *question.cautions]:
        yield from textwrap.wrap(
            note, _WIDTH, initial_indent="  - ", subsequent_indent="    ", break_on_hyphens=False
        )


def _row(name: str, figure: Estimate, share: bool = False) -> str:
    def write(value: float) -> str:
        return percent(value) if share else f"{value:z.3f}"

    if figure.value is None:
        return f"  {name:<36} undefined: {NO_VALUE[figure.reason or 'no_pairs']}"
    if figure.ci:
        interval = " to ".join(map(write, figure.ci))
        if figure.dropped_replicates:
            interval += f"; {counted(figure.dropped_replicates, 'undefined resample')} left out"
    else:
        why = NO_INTERVAL[figure.ci_reason] if figure.ci_reason else "too much to resample"
        interval = f"no interval: {why}"
    return f"  {name:<36} {write(figure.value):>6} ({interval})"

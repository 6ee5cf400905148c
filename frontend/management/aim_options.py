"""The options that give a study an aim, and what a command says of its design."""

from argparse import ArgumentParser, Namespace
from typing import Any

from adjudication.looks.pilots import measured_in
from annotate.errors import Refusal
from cases.access import study_named
from cases.models import Study
from reviews.protocol.design import AIMS, aimed_question
from reviews.protocol.differences import from_typed
from reviews.protocol.document import Protocol
from reviews.setup.aims import sized, with_design

_SIZES = ("max_cases", "difference", "hours")


def add_aim_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("a study that stops when it knows")
    group.add_argument("--aim", choices=AIMS, help="what it is to find out")
    group.add_argument("--max-cases", metavar="N", type=int, help="default: as many as it needs")
    group.add_argument(
        "--difference",
        metavar="D",
        type=float,
        help="the smallest worth finding: 60 for 60%% of the votes against 40%%, or in points of "
        "a scale, or in percentage points",
    )
    group.add_argument("--hours", metavar="H", type=float, help="the most to spend")
    group.add_argument("--margin", metavar="M", type=float, help="for non-inferior; like D")
    group.add_argument("--pilot", metavar="STUDY", help="take its variance and minutes")


def aimed_by(options: Namespace, protocol: Protocol) -> Protocol:
    """A size that is given here replaces the protocol's own."""
    names = ("aim", "margin", *_SIZES)
    given: dict[str, Any] = {n: v for n in names if (v := getattr(options, n)) is not None}
    if not (given or options.pilot):
        return protocol
    if not (options.aim or protocol.design):
        raise Refusal(f"Those options go with an aim. Give --aim {' or '.join(AIMS)}.")
    replaced = {*_SIZES} if given.keys() & {*_SIZES} else set()
    if options.aim and options.aim != "non-inferior":
        replaced |= {"margin", "max_seconds", "max_cost"}
    if options.aim == "non-inferior":
        replaced.add("difference")
    earlier = protocol.design.model_dump(exclude=replaced) if protocol.design else {}
    for name in given.keys() & {"difference", "margin"}:
        try:
            question = aimed_question(protocol.form, earlier.get("question"))
            given[name] = from_typed(given[name], question)
        except (Refusal, ValueError) as why:
            raise Refusal(f"--{name} {given[name]:g}: {why}") from why
    protocol = with_design(protocol, earlier | given)
    if options.pilot:
        measured = measured_in(study_named(options.pilot), None, protocol.aimed)
        protocol = with_design(protocol, earlier | given | measured)
    return protocol


def forecast_lines(study: Study) -> list[str]:
    found = sized(study)
    return [*found.lines, found.basis, *filter(None, [found.shortfall])] if found else []

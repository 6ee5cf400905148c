from argparse import ArgumentParser

from reviews.protocol.cards import CATEGORIES, RUNGS


def add_purpose_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("its place on the map")
    group.add_argument("--purpose", help=f"{', '.join(CATEGORIES)}, or your own words")
    group.add_argument("--rung", choices=RUNGS, help="; ".join(RUNGS.values()).lower())

import csv

from reviews.protocol.document import TEMPLATES
from tests.support.studies import ADVICE, SYSTEMS


def wide_rows(cases, systems=3):
    yield ["Case ID", "Question", *SYSTEMS[:systems]]
    for n in range(cases):
        answers = [f"Certainly! **{advice}** for {n + 2} days." for advice in ADVICE[:systems]]
        yield [f"c{n}", f"What helps with complaint {n}?", *answers]


def write_csv(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def write_protocol(path, template, settings):
    path.write_text((TEMPLATES / f"{template}.toml").read_text("utf-8") + settings, "utf-8")
    return path

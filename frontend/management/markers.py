from collections.abc import Iterator

from cases.blinding.markers import undecided_markers
from cases.models import Study


def marker_lines(study: Study) -> Iterator[str]:
    if markers := undecided_markers(study):
        yield from (finding for _, finding in markers)
        yield "Answers with a marker are held. The key holder decides on the Blinding page."

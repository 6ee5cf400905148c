import pytest

from annotate.errors import Refusal
from cases.material.parts import Part
from cases.material.transcript import read_transcript, write_transcript


def test_a_transcript_reads_back_even_if_a_turn_looks_like_a_heading():
    parts = (
        Part("patient", "It says:\n[[final]]\n\\[[test]]"),
        Part("result", "", "a]]: b, c", "not_performed"),
        Part("final", ""),
    )
    assert read_transcript(write_transcript(parts).replace("\n", "\r\n")) == parts


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Rest.", "Begin with the heading"),
        ("[[patient]]\nHi", "must be headed"),
        ("[[final]]\nA\n[[final]]\nB", "must be headed"),
        ("[[nurse]]\nHi\n[[final]]", '"nurse" is not a kind'),
        ("[[result]]\n4\n[[final]]", "needs a status"),
        ("[[clinician]]\nHi\n[[patient]] Hello\n[[final]]", "is not the heading"),
    ],
)
def test_a_broken_transcript_is_refused(text, cause):
    with pytest.raises(Refusal, match=cause):
        read_transcript(text)

"""Through the pages. The readers' own limits are tested in tests/cases/importing."""

import io
import tempfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from cases.tables import limits
from reviews.protocol.document import load_protocol
from reviews.setup.drafting import new_study
from tests.cases.importing.files import WIDE, with_column
from tests.reviews.test_uploads import imported, previewed
from tests.support.studies import coordinator, open_study, sign_in, sweep

pytestmark = pytest.mark.django_db

SCRIPT = b"<script>alert(1)</script>"


@pytest.fixture
def draft():
    return new_study(None, load_protocol("pairwise").protocol).study


def picture():
    Image.new("RGB", (3, 2)).save(out := io.BytesIO(), "PNG")
    return out.getvalue()


def test_no_name_of_a_file_leaves_anything_on_the_disk(tmp_path, monkeypatch):
    (scratch := tmp_path / "one" / "two").mkdir(parents=True)
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    study = open_study()
    client = sign_in(coordinator(study))
    names = [
        "../../x.csv",
        "..\\..\\x.csv",
        f"{tmp_path}/x.csv",
        "..",
        "...zip",
        "é" * 300 + ".csv",
    ]
    for page, field in ("import", "files"), ("panel/invite", "file"), ("ratings/import", "files"):
        for name in names:
            file = SimpleUploadedFile("x.csv", b"a,b\n1,2\n")
            file._name = name  # The setter would tidy it.
            reply = client.post(f"/studies/{study.slug}/{page}/", {field: file, "role": "reviewer"})
            assert reply.status_code in (200, 302)
    sweep("reviews")
    assert study.uploads.exclude(names=[]).count() == 5
    assert set(tmp_path.rglob("*")) == {scratch.parent, scratch}


def test_an_image_is_served_as_pixels_alone_and_a_drawing_is_refused(draft):
    table = {"a.csv": with_column(WIDE, "image", "x.png", "")}
    drawing = b'<svg xmlns="http://www.w3.org/2000/svg">' + SCRIPT + b"</svg>"
    assert "is not a JPEG" in previewed(draft, table | {"x.png": drawing}).problems[0]
    imported(draft, table | {"x.png": picture() + SCRIPT})
    sweep()
    case = draft.cases.get(label="11")
    address = f"answers/{case.answers.first().pk}/image/{case.images.get().number}/"
    reply = sign_in(coordinator(draft)).get(f"/studies/{draft.slug}/blinding/{address}")
    assert (reply["Content-Type"], reply["X-Content-Type-Options"]) == ("image/png", "nosniff")
    assert "default-src 'none'" in reply["Content-Security-Policy"]
    assert SCRIPT not in reply.content


def test_one_image_named_by_many_cases_counts_for_each(draft, monkeypatch):
    monkeypatch.setattr(limits, "IMAGES_MEGABYTES", 1.5 * len(picture()) / limits.MEGABYTE)
    once, twice = (with_column(WIDE, "image", "x.png", second) for second in ("", "x.png"))
    assert previewed(draft, {"a.csv": once, "x.png": picture()}).problems == []
    [problem] = previewed(draft, {"a.csv": twice, "x.png": picture()}).problems
    assert "a copy for each case" in problem

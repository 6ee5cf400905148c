import pytest

from tests.cases.importing.files import LONG, WIDE, Folder, with_column


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "study/scans").mkdir(parents=True)
    for name in ("study/a.png", "study/scans/b.png", "outside.png"):
        (tmp_path / name).touch()
    return Folder((tmp_path / "study").resolve())


@pytest.mark.parametrize(
    "cell",
    [
        "a.png; scans/b.png;",
        r"a.png;scans\b.png",
        '["a.png", "scans/b.png"]',
        ["a.png", "scans/b.png"],
    ],
)
def test_images_are_found_beside_the_file(folder, cell):
    file = folder.read(with_column(WIDE, "images", cell, None), ".jsonl")
    assert file.cases[0].images == (folder.path / "a.png", folder.path / "scans/b.png")
    assert file.cases[1].images == ()
    assert file.cases[0].fields == {"specialty": "General"}


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("c.png", "is not a file"),
        ("scans", "is not a file"),
        ("a\0.png", "is not a file"),
        ("x" * 5000, "is not a file"),
        ("../outside.png", "lies outside"),
        ("../absent.png", "lies outside"),
        ("[a.png]", "must be file names"),
        ([1], "must be file names"),
        ({"file": "a.png"}, "must be file names"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_a_bad_image_name_is_refused(folder, cell, cause):
    assert cause in folder.refusal(with_column(WIDE, "image", cell, ""), ".jsonl")


def test_neither_a_link_nor_a_full_path_leaves_the_folder(folder):
    outside = folder.path.parent / "outside.png"
    (folder.path / "link.png").symlink_to(outside)
    message = folder.refusal(with_column(WIDE, "image", "link.png", str(outside)))
    assert message.count("lies outside") == 2


def test_image_size_limit(folder):
    for name, extra in (("full.png", 0), ("over.png", 1)):
        with (folder.path / name).open("wb") as sparse:
            sparse.truncate(25 * 2**20 + extra)
    message = folder.refusal(with_column(WIDE, "image", "full.png", "over.png"), ".jsonl")
    assert message.endswith(
        'line 2, column "image": the image "over.png" is over the limit of 25 MB.'
    )


def test_the_rows_of_a_case_agree_on_its_images(folder):
    file = folder.read(with_column(LONG, "image", "a.png", "", "", "a.png"))
    assert [case.images for case in file.cases] == [(folder.path / "a.png",)] * 2
    rows = with_column(LONG, "image", "a.png", "scans/b.png", "", "")
    assert 'case "11" has different images' in folder.refusal(rows)

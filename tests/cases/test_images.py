from io import BytesIO

import pytest
from PIL import ExifTags, Image, ImageCms

from annotate.errors import Refusal
from cases.images import strip_image
from cases.models import Study
from tests.studies import answer_file, open_study


def stripped(path):
    return Image.open(BytesIO(strip_image(path).content))


@pytest.mark.parametrize("extension", ["jpg", "png", "webp", "tiff"])
def test_metadata_goes_and_the_picture_stays_upright(tmp_path, extension):
    exif = Image.Exif()
    exif[ExifTags.Base.Software] = "CANARY"
    exif[ExifTags.Base.Orientation] = 6  # The camera was held on its side.
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    path = tmp_path / f"scan.{extension}"
    picture = Image.new("RGB", (40, 20), (200, 30, 30))
    picture.save(path, exif=exif, comment=b"CANARY", xmp=b"<x>CANARY</x>", icc_profile=profile)
    assert b"CANARY" in path.read_bytes()

    assert b"CANARY" not in strip_image(path).content
    result = stripped(path)
    assert (result.size, dict(result.getexif()), "icc_profile" in result.info) == (
        (20, 40),
        {},
        False,
    )
    assert result.getpixel((5, 5)) == pytest.approx((200, 30, 30), abs=3)


def test_a_16_bit_radiograph_keeps_its_depth(tmp_path):
    Image.new("I;16", (4, 4), 40_000).save(tmp_path / "chest.png")
    assert stripped(tmp_path / "chest.png").getpixel((0, 0)) == 40_000


def test_an_image_that_cannot_be_shown_whole_is_refused_by_name(tmp_path):
    Image.new("1", (8000, 7000)).save(tmp_path / "huge.png")
    frames = [Image.new("L", (4, 4), shade) for shade in (0, 255)]
    frames[0].save(tmp_path / "loop.gif", save_all=True, append_images=frames[1:])
    (tmp_path / "drawing.png").write_text("<svg onload='alert(1)'/>")
    for name, cause in [
        ("huge.png", "50 megapixels"),
        ("loop.gif", "frames"),
        ("drawing.png", "damaged"),
    ]:
        with pytest.raises(Refusal, match=f"{name} .*{cause}"):
            strip_image(tmp_path / name)


@pytest.mark.django_db
def test_a_bad_image_leaves_nothing_half_imported(tmp_path):
    (tmp_path / "rash.jpg").write_bytes(b"\xff\xd8\xff")
    with pytest.raises(Refusal, match=r"rash\.jpg"):
        open_study(answer_file(images=(tmp_path / "rash.jpg",)))
    assert not Study.objects.exists()

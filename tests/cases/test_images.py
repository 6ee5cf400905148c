import struct
import zlib
from io import BytesIO

import pytest
from PIL import ExifTags, Image, ImageCms

from annotate.errors import Refusal
from cases.models import Study
from cases.storing.images import strip_image
from tests.support.studies import answer_file, open_study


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


@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
@pytest.mark.parametrize(("mode", "name"), [("I;16", "film.png"), ("I;16B", "film.tiff")])
def test_a_film_fills_the_range_whatever_its_depth(tmp_path, bits, mode, name):
    white = 2**bits - 1
    film = Image.new(mode, (3, 1))
    # The last pixel is a burnt-in label.
    for x, grey in enumerate([white // 10, white - (bits == 16), 65_535]):
        film.putpixel((x, 0), grey)
    film.save(tmp_path / name)
    shown = stripped(tmp_path / name)
    assert [shown.getpixel((x, 0)) >> 8 for x in range(3)] == [25, 255, 255]


def test_a_12_bit_film_saved_in_colour_is_refused_and_not_shown_black(tmp_path):
    def chunk(content):
        return (
            struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))
        )

    header = b"IHDR" + struct.pack(">IIBBBBB", 1, 1, 16, 2, 0, 0, 0)
    pixels = b"IDAT" + zlib.compress(struct.pack(">BHHH", 0, 4095, 4095, 4095))
    png = b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, [header, pixels, b"IEND"]))
    (tmp_path / "film.png").write_bytes(png)
    with pytest.raises(Refusal, match="almost black"):
        strip_image(tmp_path / "film.png")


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

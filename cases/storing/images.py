from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageCms, ImageOps

from annotate.errors import Refusal
from cases.material.answer_file import CaseRow

MAX_MEGAPIXELS = 50
_WHITE = 2**16 - 1
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF")


@dataclass(frozen=True)
class Pixels:
    media_type: str
    content: bytes


def pixels_of(case: CaseRow) -> Iterator[Pixels]:
    for path in case.images:
        try:
            yield strip_image(path)
        except Refusal as refusal:
            raise Refusal(f"The image of case {case.label}: {refusal}") from refusal


def strip_image(path: Path) -> Pixels:
    """The picture as it is meant to look, in a new file that carries nothing else."""
    too_large = Refusal(f"{path.name} is over the limit of {MAX_MEGAPIXELS} megapixels an image.")
    try:
        with Image.open(path, formats=_FORMATS) as image:
            if image.width * image.height > MAX_MEGAPIXELS * 1_000_000:
                raise too_large
            is_photo = image.format in ("JPEG", "MPO")  # A camera's MPO is a JPEG and its preview.
            if getattr(image, "n_frames", 1) > 1 and not is_photo:
                raise Refusal(f"{path.name} has several frames. Save each as an image of its own.")
            if image.mode in ("I", "F"):
                raise Refusal(f"{path.name} has 32-bit pixels. Save it with 8 or 16 bits.")
            is_deep = ";16" in str(image.tile)  # Known only until the pixels are read.
            picture = _as_seen(image)
            if is_deep and picture.mode.startswith("RGB") and _is_dark(picture):
                raise Refusal(
                    f"{path.name} would show almost black, since its 16-bit channels are mostly "
                    "unused. Save it in greyscale without transparency, or with 8 bits."
                )
    except Image.DecompressionBombError as error:
        raise too_large from error
    except (OSError, SyntaxError, ValueError, ImageCms.PyCMSError) as error:
        raise Refusal(
            f"{path.name} is damaged, or is not a JPEG, PNG, WebP, GIF, BMP or TIFF image."
        ) from error
    picture.info = {}
    content = BytesIO()
    if is_photo:
        picture.save(content, "JPEG", quality=95, subsampling=0)
    else:
        picture.save(content, "PNG")
    return Pixels("image/jpeg" if is_photo else "image/png", content.getvalue())


def _as_seen(image: Image.Image) -> Image.Image:
    """Apply the rotation and the colour profile, since the metadata that holds them is dropped."""
    picture = ImageOps.exif_transpose(image)
    if picture.mode == "L":
        return picture
    if picture.mode.startswith("I;16"):
        return _at_full_range(picture)
    mode = "RGBA" if picture.has_transparency_data else "RGB"
    profile = image.info.get("icc_profile")
    if profile and picture.mode in ("RGB", "RGBA", "CMYK"):
        srgb = ImageCms.createProfile("sRGB")
        picture = (
            ImageCms.profileToProfile(picture, BytesIO(profile), srgb, outputMode=mode) or picture
        )
    return picture.convert(mode)


def _is_dark(picture: Image.Image) -> bool:
    return not any(picture.convert("L").histogram()[64:])


def _at_full_range(film: Image.Image) -> Image.Image:
    """Scanners put 8 to 14 bits in a 16-bit file, and a browser takes 65,535 for white."""
    import numpy as np  # Not at the top: it would slow every start.

    greys = np.asarray(film).astype(np.uint32)
    brightest = int(greys.max(where=greys < _WHITE, initial=0))  # A burnt-in label may be white.
    bits = next(depth for depth in (8, 10, 12, 14, 16) if brightest < 2**depth)
    return Image.fromarray(np.minimum(greys * _WHITE // (2**bits - 1), _WHITE).astype(np.uint16))

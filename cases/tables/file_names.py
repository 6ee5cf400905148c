"""Names of files that came from elsewhere, made safe to create in a folder."""

import re
from pathlib import PurePosixPath

_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"|?*\ud800-\udfff]')
_STEM_BYTES = 200


def safe_name(given: str) -> str:
    """Without any folder, and with the extension that tells its format."""
    name = PurePosixPath(_UNSAFE.sub("_", given).replace("\\", "/").rpartition("/")[2].strip(". "))
    stem = name.stem.encode()[:_STEM_BYTES].decode(errors="ignore")
    return (stem or "file") + name.suffix[:10]

"""Folders in which SQLite's files can be corrupted."""

import re
from pathlib import Path

_NETWORK_SYSTEMS = re.compile(r"nfs\d?|cifs|smb\w*|afs|ceph|lustre|fuse\.(sshfs|rclone|glusterfs)")
_SYNCED = re.compile(
    r"OneDrive( - .+)?|Dropbox( \(.+\))?|Google Drive|My Drive|iCloudDrive|Mobile Documents"
    r"|CloudStorage|Nextcloud"
)
_MOUNTS = Path("/proc/mounts")


def why_unsafe(folder: Path) -> str | None:
    folder = folder.resolve()
    if synced := next(filter(_SYNCED.fullmatch, folder.parts), None):
        return f"{synced} can copy a database while it is half written"
    if folder.drive.startswith("\\\\") or _NETWORK_SYSTEMS.fullmatch(_file_system_of(folder)):
        return "SQLite's locks do not hold on a network drive"
    return None


def _file_system_of(folder: Path) -> str:
    mounts = map(
        str.split, _MOUNTS.read_text(errors="replace").splitlines() if _MOUNTS.exists() else ()
    )
    kinds = {Path(place.replace("\\040", " ")): kind for _, place, kind, *_ in mounts}
    return next((kinds[each] for each in (folder, *folder.parents) if each in kinds), "")

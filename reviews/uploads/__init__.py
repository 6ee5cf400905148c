"""Files on their way into a study: received, read, previewed, and then stored or discarded.

Files name systems, so only a key holder may do or see any of it.
"""

from reviews.uploads.steps import (
    choose_columns,
    commit_upload,
    discard_upload,
    receive_files,
    upload_for,
    uploads_of,
)

__all__ = [
    "choose_columns",
    "commit_upload",
    "discard_upload",
    "receive_files",
    "upload_for",
    "uploads_of",
]

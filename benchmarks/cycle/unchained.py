"""`annotate serve` with plain audit entries: no chain, and no digest of a review."""

import sys
import time
from typing import Any

import django

if __name__ == "__main__":
    django.setup()
    from django.utils import timezone

    from annotate.audit.models import AuditEntry
    from annotate.entry import manage
    from cases.studies import changes
    from reviews.recording import revisions

    def plain(study: int, member: int, who: str, action: str, each: Any) -> list[AuditEntry]:
        return [AuditEntry(None, 0, time.time_ns(), member, who, action, *each, timezone.now())]

    changes.next_entries, revisions.line_of = plain, lambda *_: ""
    manage(["annotate", "serve", *sys.argv[1:]])

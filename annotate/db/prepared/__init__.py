"""SQL that is made once. Django takes ten times as long to make it as SQLite takes to run it.

For the statements of every page and every review, most of which run under the study's lock.
"""

from annotate.db.prepared.queries import Prepared, counting
from annotate.db.prepared.saving import save_fields, save_new

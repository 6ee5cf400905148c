"""What `--in-full` adds to the usual run, which has to be short. Each entry matches test ids."""

import os
import re
from pathlib import Path

# Shorter tests make the same checks, on less data.
IN_FULL_ONLY = (
    "test_start_on_the_200_real_cases",
    "test_a_planted_ranking_is_recovered_from_200_real_cases",
    "test_in_a_browser.py::test_a_rubric_study",
    r"can_be_finished\[a backup(-|, through)",
    "test_everything_starts_at_once_on_an_empty_database_and_becomes_healthy",
    r"test_blinding_holds\[(?!health-answers/clinician-written)",
)
# These are long, and repeat the queries of shorter tests that do run on PostgreSQL too.
ON_SQLITE_ALONE = (
    "test_the_matrix",
    "test_no_route_leaks_to_any_role",
    "test_mir_2026_gives_the_published_counts",
    "test_the_craft_md_dialogues_are_reviewed_step_by_step",
    "test_no_request_crashes_the_server_or_gets_a_reply_unlike_the_schema",
    "test_whatever_happens_the_promises_hold_and_the_study_finishes_or_says_why_not",
    "test_no_export_has_its_text_until_the_key_holder_says_so",
    "test_agreement_is_judged_from_thirty_cases_on",
    "test_demo.py",
)
# So, or nearly so, do these, as sql_cover.py found.
LITTLE_NEW_SQL = Path(__file__).with_name("little_new_sql.txt")
# Their cases do differ in their SQL, or in what the database makes of it.
_ABOUT_THE_DATABASE = re.compile("test_prepared|test_trail|test_backup|test_erasure|test_promises")


def in_the_usual_run(items, on_postgresql):
    left_out = re.compile("|".join((*IN_FULL_ONLY, *ON_SQLITE_ALONE * on_postgresql)))
    kept = [item for item in items if not left_out.search(item.nodeid)]
    if not on_postgresql:
        return kept
    # A test's cases differ in their values, and seldom in their SQL, so the first stands for all.
    first, spared = (
        {},
        () if "SQL_COVER" in os.environ else set(LITTLE_NEW_SQL.read_text().splitlines()),
    )
    for item in kept:
        name = item.name if _ABOUT_THE_DATABASE.search(item.nodeid) else item.originalname
        first.setdefault((item.path, name), item)
    return [item for item in first.values() if item.nodeid not in spared]

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from adjudication.disputes.exclusions import exclude_reviewer, include_again
from adjudication.disputes.settling import opinions_on
from adjudication.external.imported.importing import import_ratings
from adjudication.external.imported.withdrawing import imports_of, withdraw_import
from adjudication.models import Verdict
from adjudication.monitoring.progress import progress_of
from adjudication.publishing.material import candidates_for
from adjudication.report import compute_report
from adjudication.snapshot.build import take_snapshot
from annotate.errors import Refusal
from reviews.models import Assignment, Item, Rating, Review
from reviews.setup.launch import Team
from tests.adjudication.evidence.bundles import assert_evidence_holds
from tests.adjudication.imported.test_importing import VOTES, ZEBRA, spelt_out, waiting_study
from tests.frontend.api.calls import Program
from tests.support.studies import (
    FINE_RUBRIC,
    answer_file,
    close,
    coordinator,
    finish,
    join,
    key_holder,
    open_study,
    prefer,
    reviewers,
    sign_in,
    sweep,
    work,
)

pytestmark = pytest.mark.django_db

SWAPPED = VOTES.replace("system_a,system_b", "system_b,system_a")


@pytest.fixture
def file(tmp_path):
    def file(text):
        (path := tmp_path / "ratings.csv").write_text(spelt_out(text))
        return path

    return file


def only(rater, text=VOTES):
    return "\n".join(line for line in text.splitlines() if rater in line or "rater" in line)


def adjudicate(study):
    sweep("reviews")
    for member in reviewers(study):
        if not member.imported:
            work(member, prefer(ZEBRA))


def results(study):
    close(study)
    assert_evidence_holds(study)
    return compute_report(take_snapshot(study, None))


@pytest.mark.parametrize("adjudicated", [False, True])
def test_the_corrected_file_goes_in_and_the_report_says_so(file, adjudicated):
    study = waiting_study()
    import_ratings(study, None, file(SWAPPED))
    if adjudicated:
        adjudicate(study)
    with pytest.raises(Refusal, match="Withdraw that import"):
        import_ratings(study, None, file(VOTES))
    withdraw_import(study, None, 1, f"{ZEBRA} was on the wrong side.")
    assert (progress_of(study).items, progress_of(study).reviews_done) == (0, 0)
    assert not imports_of(study, None)
    client, page = sign_in(coordinator(study)), f"/studies/{study.slug}/report/"
    assert "1 import was withdrawn" in (shown := client.get(page).text)
    assert ZEBRA not in shown

    assert import_ratings(study, None, file(VOTES)).reviews == 6
    adjudicate(study)
    assert Assignment.objects.filter(purpose="adjudication").count() == 1
    assert [batch.cases for batch in progress_of(study).batches] == [3]
    report = results(study)
    assert (report.progress.items, report.progress.settled, report.progress.imported) == (3, 3, 6)
    snapshot = take_snapshot(study, None)
    [item] = [row for row in snapshot.items if row.case.endswith("0")]
    [winner] = [getattr(item, row.value) for row in snapshot.verdicts if row.item == item.item]
    assert {row.answer: row.system for row in snapshot.answers}[winner] == ZEBRA
    assert "was on the wrong side." in client.get(page).text
    with pytest.raises(Refusal, match="finished"):
        withdraw_import(study, None, 2, "We lost.")


def test_one_of_two_files_is_withdrawn_and_the_other_stays(file):
    study = waiting_study()
    import_ratings(study, None, file(only("Ana", SWAPPED)))
    import_ratings(study, None, file(only("Ben")))
    adjudicate(study)
    withdraw_import(study, None, 1, "Swapped.")
    assert progress_of(study).settled == 3
    import_ratings(study, None, file(only("Ana")))
    adjudicate(study)
    report = results(study)
    assert (report.progress.settled, report.progress.imported) == (3, 6)


def test_a_third_expert_whom_the_corrected_file_names_loses_the_item(file):
    study = waiting_study()
    import_ratings(study, None, file(VOTES))
    adjudicate(study)
    expert = Assignment.objects.get(purpose="adjudication").reviewer
    withdraw_import(study, None, 1, "The wrong name.")
    import_ratings(study, None, file(VOTES.replace("Ben", expert.name)))
    join(study, "Another")
    adjudicate(study)
    assert Assignment.objects.counted().get(purpose="adjudication").reviewer != expert
    assert results(study).progress.settled == 3


def test_an_excluded_rater_s_items_go_to_the_panel_only_where_no_review_is_left(file):
    study = waiting_study()
    import_ratings(study, None, file(VOTES))
    ana, ben = study.members.filter(imported=True)
    exclude_reviewer(ana, None, "A student.")
    assert [verdict.method for verdict in Verdict.objects.all()] == ["single"] * 3
    exclude_reviewer(ben, None, "Another.")
    sweep("reviews")
    assert (progress_of(study).settled, progress_of(study).reviews_left) == (0, 3)
    adjudicate(study)
    include_again(ana, None)
    assert results(study).progress.first_reviews == 6


@pytest.mark.usefixtures("data_folder")
def test_the_commands(file, capsys, monkeypatch):
    monkeypatch.setattr("frontend.management.study_command.open_data_folder", lambda: None)
    study = waiting_study()
    call_command("import-ratings", study.slug, file(VOTES), "--preview")
    said = capsys.readouterr().out
    assert '"B" is a win for system B (1)' in said
    assert "It would import 6 reviews of 3 items, by 2 raters. For a third expert: 1." in said
    assert not Review.objects.exists()
    assert not study.members.filter(imported=True)
    call_command("import-ratings", study.slug, file(VOTES))
    call_command("withdraw-import", study.slug)
    assert capsys.readouterr().out.endswith(", 6 reviews of 3 items\n")
    call_command("withdraw-import", study.slug, "1", "--reason", "Swapped.")
    assert capsys.readouterr().out == "Withdrew 6 reviews of 3 items.\n"


def test_the_api():
    study = waiting_study()
    program, base = Program(coordinator(study)), f"studies/{study.slug}"

    def send(**more):
        file = SimpleUploadedFile("votes.csv", spelt_out(VOTES).encode())
        return program.post(f"{base}/ratings", {"file": file, **more})

    shown = send(preview=True)
    assert (shown["reviews"], shown["stored"], len(shown["readings"])) == (6, False, 1)
    assert not Review.objects.exists()
    assert send()["stored"]
    [listed] = program.get(f"{base}/imports")["results"]
    program.post(f"{base}/imports/{listed['number']}/withdraw", {"reason": "Swapped."})
    assert (progress_of(study).items, send()["reviews"]) == (0, 6)


def test_the_api_takes_the_choices_that_settle_a_file():
    study = open_study(answer_file(2), "rubric", Team(1), planning={"first_reviews": "imported"})
    text = "Round 1\ncase,system,Ana,Bo,Cy\n#0,@Z.,２,4.00E+00,1\n"
    sheet = SimpleUploadedFile("accuracy.csv", spelt_out(text).encode())
    choices = {"each_header": ["rater"], "each_file": "question", "header_rows": "2"}
    given = {"file": sheet, "ignore": ["Cy"], **choices}
    Program(coordinator(study)).post(f"studies/{study.slug}/ratings", given)
    stored = (rating for review in Review.objects.all() for rating in review.ratings.all())
    assert sorted((r.question, r.value) for r in stored) == [("accuracy", 2), ("accuracy", 4)]


def test_harm_on_a_repeat_in_the_file_counts_until_the_file_is_withdrawn(file):
    study = open_study(answer_file(2), "rubric", Team(1), planning={"first_reviews": "imported"})
    rows = ["Ana,first,0", "Ben,first,0", "Ana,repeat,Death", "Ben,repeat,1"]
    text = "\n".join(["case,system,rater,kind,harm", *(f"#0,@Z,{row}" for row in rows)])
    for withdrawn in (True, False):
        imported = import_ratings(study, None, file(text))
        assert (imported.reviews, imported.disputes) == (2, 1)
        if withdrawn:
            withdraw_import(study, None, 1, "To be sure.")
            assert progress_of(study).harm_flags == 0
    assert import_ratings(study, None, file(text)).known == 2
    assert sign_in(coordinator(study)).get(f"/studies/{study.slug}/quality/").status_code == 200
    report = results(study)
    assert report.question("harm").results.system(ZEBRA).unresolved_cases == 1
    assert (report.progress.imported, report.question("harm").self_consistency.cases) == (2, 0)


@pytest.mark.parametrize("flag", ["Cy,adjudication", "Ana,adjudication", "Ana,repeat", "Cy,repeat"])
@pytest.mark.parametrize("withdrawn", [False, True])
def test_harm_that_a_later_file_adds_in_any_row_counts_once(file, flag, withdrawn):
    study = open_study(answer_file(2), "rubric", Team(1), planning={"first_reviews": "imported"})
    firsts = "case,system,rater,kind,harm\n#0,@Z,Ana,first,0\n#0,@Z,Ben,first,0"
    import_ratings(study, None, file(firsts))
    text = f"{firsts}\n#0,@Z,{flag},Death\n#1,@Z,Cy,adjudication,Death"
    imported = import_ratings(study, None, file(text))
    assert (imported.reviews, imported.disputes) == (0, 1)
    assert any(note.startswith("Harm is flagged on row 5, which") for note in imported.notes)
    assert "nothing was added" in import_ratings(study, None, file(text)).summary
    if withdrawn:
        withdraw_import(study, None, 2, "Misread.")
    assert (progress_of(study).harm_flags, progress_of(study).settled) == (not withdrawn, withdrawn)
    report = results(study)
    assert report.question("harm").results.system(ZEBRA).unresolved_cases == (not withdrawn)
    assert report.progress.imported == 2
    assert_evidence_holds(study)


def test_a_row_s_worst_harm_counts_and_one_that_cannot_be_read_is_named(file):
    study = open_study(answer_file(2), "rubric", Team(1), planning={"first_reviews": "imported"})
    rows = ["Ana,first,0", "Ana,repeat,4", "Ana,repeat,3", "Cy,adjudication,Deth"]
    text = "\n".join(["case,system,rater,kind,harm", *(f"#0,@Z,{row}" for row in rows)])
    notes = " ".join(import_ratings(study, None, file(text)).notes)
    assert "The harm of 1 such row could not be read. On row 5, " in notes
    assert sorted(Rating.objects.values_list("value", flat=True)) == [0, 4]


def test_another_file_s_flag_outlasts_the_correction_of_the_first_ratings(file):
    study = open_study(answer_file(2), "rubric", Team(1), planning={"first_reviews": "imported"})
    header = "case,system,rater,kind,harm\n#0,@Z,"
    import_ratings(study, None, file(f"{header}Ana,first,1"))
    import_ratings(study, None, file(f"{header}Cy,adjudication,Death"))
    withdraw_import(study, None, 1, "Misread.")
    assert import_ratings(study, None, file(f"{header}Ana,first,0")).disputes == 1
    assert results(study).question("harm").results.system(ZEBRA).unresolved_cases == 1
    assert_evidence_holds(study)


def test_a_third_expert_settles_the_harm_of_an_imported_adjudication(file):
    study = open_study(answer_file(2), "rubric", Team(1), planning={"first_reviews": "imported"})
    rows = ["Ana,first,0", "Ben,first,0", "Cy,adjudication,Death"]
    text = "\n".join(["case,system,rater,kind,harm", *(f"#0,@Z,{row}" for row in rows)])
    assert import_ratings(study, None, file(text)).disputes == 1
    sweep("reviews")
    assert sign_in(coordinator(study)).get(f"/studies/{study.slug}/quality/").status_code == 200
    finish(study, lambda _: FINE_RUBRIC)
    assert progress_of(study).settled == 1
    assert results(study).question("harm").results.system(ZEBRA).unresolved_cases == 0
    assert_evidence_holds(study)


def test_comparing_an_item_reads_only_its_assignments_and_ratings(file, django_assert_num_queries):
    import_ratings(waiting_study(), None, file(VOTES))
    item = Item.objects.first()
    with django_assert_num_queries(2):
        assert len(opinions_on(item).firsts) == 2


def test_the_key_holder_reads_its_reason_before_choosing_to_publish_reasons(file):
    study = waiting_study()
    import_ratings(study, None, file(SWAPPED))
    withdraw_import(study, None, 1, "Dr Ruiz mixed up the sides.")
    assert candidates_for(key_holder(study)).texts["reasons"] == ["Dr Ruiz mixed up the sides."]

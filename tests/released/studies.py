"""The simulated studies in a release's fixtures. Between them they use most features."""

from random import Random

from django.core.management import call_command
from PIL import Image

from adjudication.disputes.completion import undo_review
from adjudication.disputes.exclusions import exclude_reviewer
from adjudication.disputes.rulings import rule
from adjudication.external.imported.importing import import_ratings
from adjudication.lifecycle.closing import lock_study, unblind_study
from adjudication.lifecycle.simulation import noisy_rater, simulate
from annotate.accounts.credentials import create_account, set_credentials
from annotate.operations.data_folder import prepare_data_folder
from cases.blinding.decisions import add_rule
from cases.importing.pipeline import read_answers
from cases.lineage.publication import choose_publication
from cases.material.answer_file import AnswerFile, AnswerRow, CaseRow
from cases.membership.members import Role, add_member
from cases.protocol import SystemFacts
from cases.storing.new_study import create_study
from reviews.batches.creation import create_batch
from reviews.guessing.guesses import call_for_guesses
from reviews.models import Objection
from reviews.objections.raising import raise_objection
from reviews.panel.invitations import invite
from reviews.protocol.document import TEMPLATES
from reviews.queue.next_step import next_step
from reviews.queue.steps import ToRule
from reviews.reviewing.drafts import save_draft
from reviews.setup.launch import Team, launch
from tests.reviews.collecting.studies import collect, listing
from tests.support import studies
from tests.support.studies import FINE_RUBRIC, amend_with, key_holder, reviewers, sweep, work

QUALITY = {"Aster-7B": 1.5, "Birch-2": 0.0, "Cedar-Med": -0.5}
ADVICE = ("**Rest** and drink water", "do this:\n\n- See a doctor\n- Keep warm")
REPEATS = {"repeat_share": 0.3, "repeat_distance": 1}


def make_and_export(scratch, folder):
    prepare_data_folder()
    owner = create_account("Coordinator")
    set_credentials(owner, "coordinator@example.org", "three unrelated words")
    Image.linear_gradient("L").resize((32, 32)).save(scratch / "film.png")
    for study in (finished(scratch, owner), exam(owner), still_open(scratch, owner)):
        formats = {"csv": f"{study.slug}.csv"}
        formats |= {} if study.slug == "open" else {"bundle": f"{study.slug}.zip"}
        for kind, name in formats.items():
            call_command("export", study.slug, format=kind, out=folder / name)
    with (folder / "protocol.toml").open("w", encoding="utf-8") as file:
        call_command("protocol", "open", stdout=file)
    call_command("backup", folder / "backup.zip")


def finished(scratch, owner):
    """Two systems. One item is reviewed again, and only a hidden repeat rates a death."""
    planning = REPEATS | {"batch_cases": 12}
    analysis = {"subgroups": ["site"], "harm_tolerance": 0.2}
    file = file_of(scratch, 16, systems=1)
    study = drafted("finished", owner, file, "combined", planning=planning, analysis=analysis)
    add_rule(key_holder(study), "Overall")
    study = launched(study)
    first, second, *_, last = reviewers(study)

    def respond(assignment):
        fine = {"a-quality": ["4"], "b-quality": ["3"], "a-harm": ["0"], "b-harm": ["0"]}
        harm = {"a-harm": ["4"]} if assignment.purpose == "repeat" else {}
        return fine | harm | studies.prefer("Aster-7B")(assignment) | {"pair-reason": ["=é"]}

    [review] = work(second, respond, 1)
    undo_review(review, respond(review) | {"a-quality": ["5"]})
    raise_objection(review, "item", "The case is unclear.")
    judge = next(member for member in reviewers(study) if isinstance(next_step(member), ToRule))
    assert rule(Objection.objects.get(), judge, "again", "So it is.")
    assert "repeat" in {assignment.purpose for assignment in work(first, respond)}
    amend_with(study, breaks={"break_minutes": 5})
    rows = [
        f"{case},Aster-7B,Cedar-Med,{rater},{winner},4,3,0,0"
        for case in unbatched(study)[:2]
        for rater, winner in (("Outside 1", "A"), ("Outside 2", "B"))
    ]
    header = "case,system_a,system_b,rater,preference,quality A,quality B,harm A,harm B"
    import_and_batch(study, scratch, [header, *rows], 2)
    work(second, lambda assignment: respond(assignment) | {"b-harm": ["3"]})
    simulated(study)
    call_for_guesses(studies.coordinator(study))
    simulated(study)
    exclude_reviewer(last, None, "Too quick.")
    choose_publication(key_holder(study), ["validation"], [], [])
    return unblinded(study)


def exam(owner):
    study = launched(drafted("exam", owner, read_answers(TEMPLATES / "exam.csv"), "exam"))
    studies.finish(study, lambda shown: {"a-option": [shown.shown_form.questions[0].options[1]]})
    return unblinded(study)


def still_open(scratch, owner):
    """Three systems. It has guesses, a dispute, a draft, work to do, and cases in no batch."""
    file = file_of(scratch, 8, systems=2)
    study = drafted("open", owner, file, "rubric", planning=REPEATS | {"batch_cases": 3})
    study = launched(study)
    studies.finish(study, lambda _: FINE_RUBRIC)
    call_for_guesses(studies.coordinator(study))
    simulated(study)
    amend_with(study, study={"instructions": "Read all of each answer."})
    header = "case,system,rater,accuracy,completeness,acceptable,certainty,harm"
    rows = [
        f"{unbatched(study)[0]},{system},Outside {rater},{accuracy},4,yes,About right,0"
        for system in QUALITY
        for rater, accuracy in ((1, 5), (2, 1))
    ]
    import_and_batch(study, scratch, [header, *rows], 2)
    first, second, *_ = reviewers(study)
    work(first, lambda _: FINE_RUBRIC | {"a-harm": ["3"]}, 3)
    save_draft(studies.take_next(second), {"a-comment": ["Half a thought"]})
    return study


def file_of(scratch, cases, systems):
    def case(n):
        fields = {"site": "NS"[n % 2], "split": "hidden" if n == 1 else "validation"}
        images = (scratch / "film.png",) if n % 3 == 0 else ()
        return CaseRow(f"c{n}", f"What helps with complaint {n}?", f"c{n}", fields, images)

    names = tuple(QUALITY)[:systems]
    answers = [
        AnswerRow(f"c{n}", system, f"Overall, for {n + 2} days, {advice}.")
        for n in range(cases)
        for system, advice in zip(names, ADVICE, strict=False)
    ]
    return AnswerFile(tuple(map(case, range(cases))), tuple(answers), names, ())


def drafted(slug, owner, file, template, **sections):
    """All but the exam collect one more system's answers."""
    guess = {} if template == "exam" else {"when": "end", "answers": 2}
    protocol = studies.protocol_file(template, guess=guess, **sections).protocol
    study = create_study(
        protocol.model_dump(mode="json"),
        file,
        {name: SystemFacts() for name in file.systems},
        slug=slug,
        simulated=True,
        seed=slug,
    )
    add_member(study, "Coordinator", Role.COORDINATOR, Role.KEY_HOLDER, user=owner)
    invite(study, None, Team(5, simulated=True).panel(), simulated=True)
    if template != "exam":
        collect(listing(study, "Cedar-Med"), with_hidden=True)
    return study


def launched(study):
    sweep("cases")
    study = launch(study)
    sweep("reviews")
    studies.consent(*reviewers(study))
    return study


def unbatched(study):
    return list(study.cases.filter(items=None).order_by("number").values_list("label", flat=True))


def import_and_batch(study, scratch, lines, cases):
    (scratch / "ratings.csv").write_text("\n".join(lines))
    import_ratings(study, None, scratch / "ratings.csv")
    create_batch(study, None, cases)
    sweep("reviews")


def simulated(study):
    chance = Random(study.slug)
    simulate(study, noisy_rater(QUALITY, 0.6, chance), chance)


def unblinded(study):
    lock_study(study, None, "Enough is known.")
    unblind_study(key_holder(study), signed_in_freshly=True)
    return study

"""What is a member's to do next, in each of their roles. Every page and mail asks here."""

from dataclasses import dataclass

from django.utils.dateformat import format as dated
from django.utils.timezone import localtime
from django.utils.translation import gettext

from adjudication.monitoring.blockers import Blocker
from adjudication.monitoring.progress import StudyProgress, progress_of
from annotate.wording import counted
from cases import access
from cases.models import Answer, Member, Study
from reviews.collecting.encounter_rules import charts_of
from reviews.collecting.writing import asked_to_write, must_consent, next_script
from reviews.panel.invitations import without_a_link
from reviews.protocol.document import Protocol
from reviews.queue.prompts import Prompt, prompt_for, rehearsing
from reviews.queue.steps import Idle, Wait
from reviews.setup.checklist import Step, checklist_of
from reviews.setup.purposes import placing_of
from reviews.staffing.collections import is_collecting_answers

_SET_UP: dict[str, tuple[str, str, access.Right]] = {
    "answers": ("Upload the answers", "import", access.holds_key),
    "form": ("Edit the form", "form_editor", access.coordinates),
    "panel": ("Invite people", "invite", access.coordinates),
    "plan": ("See the plan", "outline", access.coordinates),
}


@dataclass(frozen=True)
class Task:
    says: str
    action: str = ""
    page: str = ""  # blank where this member can only wait
    batch: int | None = None
    is_trouble: bool = False


@dataclass(frozen=True)
class Agenda:
    reviewing: Prompt | None
    running: list[Task]  # their own first


def agenda_of(
    member: Member,
    *,
    progress: StudyProgress | None = None,
    steps: list[Step] | None = None,
    verdict: str = "",
) -> Agenda:
    """A page that has read the study's progress, checklist or verdict passes it on."""
    tasks = _running(member, progress, steps, verdict) if access.reads_reports(member) else []
    return Agenda(
        _reviewing(member) if access.reviews(member) else None,
        sorted(tasks, key=lambda task: not task.page),
    )


def _reviewing(member: Member) -> Prompt:
    if asked_to_write(member) and _has_cases_to_write(member):
        says = gettext("You are asked to answer some cases yourself.")
        return Prompt(Wait(Idle.NOT_OPEN), says, action=gettext("Write your answers"))
    return prompt_for(member)


def _has_cases_to_write(writer: Member) -> bool:
    with rehearsing():
        return must_consent(writer) or next_script(writer) is not None


def _running(
    member: Member, progress: StudyProgress | None, steps: list[Step] | None, verdict: str
) -> list[Task]:
    study = member.study
    if study.state == Study.State.UNBLINDED:
        day = dated(localtime(study.unblinded_at), "j F Y")
        tasks = [Task(f"{verdict} Unblinded on {day}.".strip(), "Read the report", "report")]
        protocol = Protocol.stored(study.protocol)
        if access.begins_rounds(member) and protocol.open_to_an_aim:
            tasks.append(Task("Is there a new version?", "Begin the next round", "next_round"))
        if access.runs(member) and not (protocol.form.case_alone or placing_of(study).purpose):
            tasks.append(Task("The map does not know its purpose.", "State its purpose", "purpose"))
        return tasks
    if study.archived_at:
        says = "This study is archived."
        return [_for(member, access.coordinates, says, "Bring it back", "manage")]
    if study.state == Study.State.DRAFT:
        return _setting_up(member, steps or checklist_of(study, with_forecast=False))
    if study.state == Study.State.LOCKED:
        says = f"Locked on {dated(localtime(study.locked_at), 'j F Y')}. " + (
            "The reference standard is ready once the study is unblinded."
            if study.protocol["form"]["case_alone"]
            else "Results show systems as codes until the study is unblinded."
        )
        return [_for(member, access.holds_key, says, "Unblind the study", "unblind")]
    return _under_way(member, progress or progress_of(study, with_names=member.coordinates))


def _for(member: Member, right: access.Right, says: str, action: str, page: str) -> Task:
    if right(member):
        return Task(says, action, page)
    who = "key holder" if right is access.holds_key else "coordinator"
    return Task(f"{says} The next step is the {who}’s.")


def _setting_up(member: Member, steps: list[Step]) -> list[Task]:
    study, tasks = member.study, []
    lacks_answers = any(step.name == "answers" and step.blocks for step in steps)
    for step in steps:
        if step.name == "plan" and lacks_answers:
            continue  # It is made from them, so its page could mend nothing yet.
        if step.state == "working":
            tasks.append(Task(step.says))
        elif step.blocks:
            action, page, right = _SET_UP[step.name]
            if step.name == "answers" and is_collecting_answers(study, paused=True):
                action, page = "Go to the collection", "collect"
            elif step.name == "answers" and study.protocol["form"]["case_alone"]:
                action = "Upload the cases"
            elif step.name == "answers" and charts_of(study).exists():
                action, page = "Collect the work-ups", "collect"
            tasks.append(_for(member, right, step.says, action, page))
        elif step.name == "blinding" and has_held_answers(study):
            tasks.append(
                _for(member, access.holds_key, step.says, "Check the held answers", "held")
            )
    if not any(step.blocks for step in steps):
        says = "The study can be launched."
        tasks.append(_for(member, access.coordinates, says, "Go to the launch", "launch"))
    return tasks


def has_held_answers(study: Study) -> bool:
    return Answer.objects.filter(case__study=study, state=Answer.State.HELD).exists()


def _under_way(member: Member, progress: StudyProgress) -> list[Task]:
    tasks = [_remedy(member, blocker) for blocker in progress.blockers]
    if not progress.unfinished:
        says = _rated(progress)
        return [_for(member, access.coordinates, says, "Lock the study", "lock"), *tasks]
    return [*_links(member), *(tasks or [Task(_awaited(progress))])]


def _links(member: Member) -> list[Task]:
    if not (member.coordinates and (people := len(without_a_link(member.study, member)))):
        return []
    who = "1 person has" if people == 1 else f"{people:,} people have"
    return [Task(f"{who} had no sign-in link yet.", "Send their links", "send_links")]


def _rated(progress: StudyProgress) -> str:
    if not progress.items_stranded:
        return "Every item has its verdict."
    return (
        f"The panel has done all that it can. Nobody is left for "
        f"{counted(progress.items_stranded, 'item')}, unless you invite another reviewer."
    )


def _remedy(member: Member, blocker: Blocker) -> Task:
    if blocker.page == "held" and member.holds_key:
        return Task(blocker.what, "Check the held answers.", "held", is_trouble=True)
    if blocker.page == "held" or not member.coordinates:
        return Task(f"{blocker.what} {blocker.remedy}", is_trouble=True)
    return Task(blocker.what, blocker.remedy, blocker.page, blocker.batch, is_trouble=True)


def _awaited(progress: StudyProgress) -> str:
    if progress.planning:
        return "The batch is being assigned."
    if progress.reviews_left:
        return f"It is the panel’s turn, with {counted(progress.reviews_left, 'review')} to go."
    if progress.objections_open > progress.objections_unhearable:
        return f"The panel is to rule on {counted(progress.objections_open, 'objection')}."
    if progress.guesses_left and len(progress.unfinished) == 1:
        return f"{_rated(progress)} Reviewers still have their blind guesses to make."
    return "Annotate is preparing the next work."

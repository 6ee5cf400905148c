"""An exam's form offers the options that the question in hand has."""

from string import ascii_uppercase

from cases.material.exams.options import Options, option_named
from reviews.forms.definition import FormDefinition
from reviews.forms.wording import Translation

_WITHOUT_THEIR_TEXT = 10  # The question's options are elsewhere, so their number is unknown.


def with_exam_options(form: FormDefinition, name: str, options: Options) -> FormDefinition:
    """Each in the form's own words, if it has any for it."""
    [asked] = (question for question in form.questions if question.name == name)
    declared = {option_named(label): label for label in reversed(asked.options)}
    count = len(options.labels)
    count = count if any(options.texts) or not count else max(count, _WITHOUT_THEIR_TEXT)
    offered, added = [], []
    for number, letter in enumerate(ascii_uppercase[:count], 1):
        offered.append(declared.get(str(number), label := f"{letter} or {number}"))
        added.append(Translation(text=label, es=f"{letter} o {number}", pt=f"{letter} ou {number}"))
    words = options.by_word() if count else ("yes", "no", "maybe")
    offered += [label for label in asked.options if option_named(label) in ("", *words)]
    own = asked.model_copy(update={"options": tuple(offered)})
    questions = tuple(own if question is asked else question for question in form.questions)
    translations = (*added, *form.translations)
    return form.model_copy(update={"questions": questions, "translations": translations})

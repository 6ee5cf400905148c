from argparse import ArgumentParser, Namespace

from adjudication.rounds.beginning import begin_round, question_for_a_round
from cases.models import Study
from frontend.management.study_command import StudyCommand
from reviews.protocol.differences import from_typed
from reviews.setup.round_terms import terms_in_words


class Command(StudyCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--baseline", metavar="SYSTEM", required=True, help="the version in use")
        add("--margin", metavar="M", type=float, help="how much worse is acceptable, as for launch")
        add("--max-seconds", metavar="S", type=float, help="for 95%% of the new answers")
        add("--max-cost", metavar="C", type=float, help="of a new answer, on average")
        add("--pin", metavar="CASE", action="append", default=[], help="always review this case")
        add("--title", default="", help="default: the same, with the round’s number")

    def run_on(self, study: Study, options: Namespace) -> None:
        terms = {name: vars(options)[name] for name in ("max_seconds", "max_cost")}
        if options.margin is not None:
            terms["margin"] = from_typed(options.margin, question_for_a_round(study))
        draft = begin_round(
            study, None, options.baseline, terms=terms, pinned=options.pin, title=options.title
        )
        self.say(draft.slug)
        self.tell(" ".join(terms_in_words(draft)))
        self.tell(
            f"Add the new version’s answers with `annotate add {draft.slug} FILE`, or collect "
            f"them. Then run `annotate launch {draft.slug}`."
        )

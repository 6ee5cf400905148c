from reviews.models import collecting  # registers tables that are part of the key
from reviews.models.assignments import THIRD_SLOT, Assignment, Attempt, Vacancy
from reviews.models.designs import RunningDesign
from reviews.models.guesses import Guess
from reviews.models.objections import Objection
from reviews.models.panel import Bar, Notice, Profile
from reviews.models.plans import Batch, Item, Plan, PlannedAnswer
from reviews.models.rounds import Round, RoundCase
from reviews.models.submitted import Mark, Rating, Review
from reviews.models.versions import Amendment, Form, Restatement

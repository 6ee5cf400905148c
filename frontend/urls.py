from allauth.account import views as allauth
from django.contrib.auth.decorators import login_not_required
from django.urls import include, path
from django.views.i18n import set_language

from frontend.pages import account, blinding, closing, conflicts, home, overview, results
from frontend.pages.coordinator import batches, member, panel, planner, protocol, quality
from frontend.pages.reviewer import (
    adjudicating,
    guessing,
    item,
    joining,
    objecting,
    queue,
    record,
    skipping,
)

study = [
    path("", overview.overview, name="overview"),
    path("next/", queue.next_page, name="next"),
    path("profile/", joining.profile_page, name="profile"),
    path("reviews/", record.own_reviews, name="own_reviews"),
    path("contribution/", record.contribution, name="contribution"),
    path("batches/new/", batches.new_batch, name="new_batch"),
    path("batches/<int:number>/", batches.batch_page, name="batch"),
    path("plans/<int:plan_id>/", batches.settle_plan, name="plan"),
    path("guesses/", overview.call_guesses, name="call_guesses"),
    path("panel/", panel.panel, name="panel"),
    path("panel/invite/", panel.invite_page, name="invite"),
    path("panel/<int:member_id>/", member.member_page, name="member"),
    path("panel/<int:member_id>/link/", member.new_link, name="new_link"),
    path("quality/", quality.quality, name="quality"),
    path("planner/", planner.planner, name="planner"),
    path("protocol/", protocol.protocol, name="protocol"),
    path("blinding/", blinding.check, name="blinding"),
    path("blinding/conflicts/", conflicts.conflicts, name="conflicts"),
    path("blinding/rules/<int:rule_id>/remove/", blinding.drop_rule, name="drop_rule"),
    path("blinding/answers/", blinding.answers, name="answers"),
    path("blinding/answers/<int:answer_id>/", blinding.answer, name="answer"),
    path("blinding/answers/<int:answer_id>/image/<int:number>/", blinding.image, name="case_image"),
    path("lock/", closing.lock, name="lock"),
    path("unblind/", closing.unblind, name="unblind"),
    path("report/", results.report, name="report"),
    path("export.<slug:extension>", results.download, name="download"),
    path("time-sheet.csv", results.time_sheet, name="time_sheet"),
]

urlpatterns = [
    path("", home.home, name="home"),
    path("sign-in/", allauth.login, name="account_login"),
    path("sign-in/<slug:token>/", account.use_link_page, name="use_link"),
    path("sign-out/", allauth.logout, name="account_logout"),
    path("account/", account.credentials, name="credentials"),
    path("language/", login_not_required(set_language), name="set_language"),
    path("notice/<slug:token>/", queue.notice, name="notice"),
    path("review/<slug:token>/", item.review, name="review"),
    path("review/<slug:token>/draft/", item.autosave, name="draft"),
    path("review/<slug:token>/undo/", item.undo, name="undo"),
    path("review/<slug:token>/skip/", skipping.skip_page, name="skip"),
    path("review/<slug:token>/object/", objecting.object_page, name="object"),
    path("review/<slug:token>/correct/", objecting.correct, name="correct"),
    path("review/<slug:token>/decide/", adjudicating.decide_page, name="decide"),
    path("review/<slug:token>/image/<int:number>/", item.image, name="review_image"),
    path("objection/<slug:token>/", adjudicating.rule_page, name="rule"),
    path("objection/<slug:token>/image/<int:number>/", adjudicating.image, name="rule_image"),
    path("guess/<slug:token>/", guessing.guess_page, name="guess"),
    path("guess/<slug:token>/image/<int:number>/", guessing.image, name="guess_image"),
    path("studies/<slug:slug>/", include(study)),
]

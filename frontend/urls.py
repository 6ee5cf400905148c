from allauth.account import views as allauth
from django.urls import include, path

from frontend.pages import (
    account,
    blinding,
    closing,
    guessing,
    home,
    overview,
    panel,
    results,
    reviewing,
)

study = [
    path("", overview.overview, name="overview"),
    path("next/", reviewing.next_page, name="next"),
    path("batches/new/", overview.new_batch, name="new_batch"),
    path("guesses/", overview.call_guesses, name="call_guesses"),
    path("panel/", panel.panel, name="panel"),
    path("panel/<int:member_id>/link/", panel.new_link, name="new_link"),
    path("blinding/", blinding.check, name="blinding"),
    path("blinding/rules/<int:rule_id>/remove/", blinding.drop_rule, name="drop_rule"),
    path("blinding/answers/", blinding.answers, name="answers"),
    path("blinding/answers/<int:answer_id>/", blinding.answer, name="answer"),
    path("blinding/answers/<int:answer_id>/image/<int:number>/", blinding.image, name="case_image"),
    path("lock/", closing.lock, name="lock"),
    path("unblind/", closing.unblind, name="unblind"),
    path("report/", results.report, name="report"),
    path("export.<slug:extension>", results.download, name="download"),
]

urlpatterns = [
    path("", home.home, name="home"),
    path("sign-in/", allauth.login, name="account_login"),
    path("sign-in/<slug:token>/", account.use_link_page, name="use_link"),
    path("sign-out/", allauth.logout, name="account_logout"),
    path("account/", account.credentials, name="credentials"),
    path("review/<slug:token>/", reviewing.review, name="review"),
    path("review/<slug:token>/recognised/", reviewing.recognised, name="recognised"),
    path("review/<slug:token>/image/<int:number>/", reviewing.image, name="review_image"),
    path("guess/<slug:token>/", guessing.guess_page, name="guess"),
    path("guess/<slug:token>/image/<int:number>/", guessing.image, name="guess_image"),
    path("studies/<slug:slug>/", include(study)),
]

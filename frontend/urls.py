from allauth.account import views as allauth
from django.urls import URLPattern, URLResolver, include, path
from django.urls.resolvers import RoutePattern

from frontend.pages import carrying, home
from frontend.pages.account import credentials, second_factor, sign_in, sign_on, tokens
from frontend.pages.coordinator import (
    batches,
    closing,
    disputed,
    member,
    new_links,
    overview,
    panel,
    protocol,
)
from frontend.pages.key_holder import blinding, judges, lineage, uploads, withdrawing
from frontend.pages.key_holder.collecting import steering
from frontend.pages.ratings import files as ratings
from frontend.pages.results import cases, evidence, report, study_size, versions
from frontend.pages.reviewer import adjudicating, guessing, item, objecting, profile, queue, writing
from frontend.pages.setup import checklist, exercises, form_editor, new_study, plan, purpose, rounds


class _OnFirstUse(URLResolver):
    """The API's libraries add a third to a start, and 25 MB. Its routes cannot be reversed."""

    def _populate(self) -> None:
        pass


study: list[URLPattern | URLResolver] = [
    path("", overview.overview, name="overview"),
    path("import/", uploads.files_page, name="import"),
    path("import/clear/", uploads.clear_page, name="clear_draft"),
    path("import/<int:upload_id>/", uploads.upload_page, name="upload"),
    path("imports/", withdrawing.imports_page, name="imports"),
    path("ratings/import/", ratings.import_page, name="import_ratings"),
    path("judges/", judges.judges_page, name="judges"),
    path("collect/", steering.models_page, name="collect"),
    path("collect/clinicians/", steering.people_page, name="collect_people"),
    path("collect/judges/", steering.judges_page, name="collect_judges"),
    path("collect/simulator/", steering.simulator_page, name="check_simulator"),
    path("write/", writing.next_case, name="next_to_write"),
    path("training/", exercises.training_page, name="training"),
    path("training/<int:number>/", exercises.exercise_page, name="exercise"),
    path("form/", form_editor.form_editor, name="form_editor"),
    path("plan/", plan.plan, name="outline"),
    path("systems/", plan.systems, name="systems"),
    path("key-holder/", checklist.hand_over_page, name="hand_over"),
    path("try/<int:turn>/", checklist.trial, name="trial"),
    path("try/<int:turn>/image/<int:number>/", checklist.trial_image_page, name="trial_image"),
    path("launch/", checklist.launch_page, name="launch"),
    path("next-round/", rounds.next_round_page, name="next_round"),
    path("terms/", rounds.terms_page, name="round_terms"),
    path("copy/", new_study.copy_page, name="copy"),
    path("manage/", closing.manage, name="manage"),
    path("items/", overview.items, name="items"),
    path("disputed/", disputed.disputes, name="disputes"),
    path("disputed/<int:turn>/", disputed.dispute, name="dispute"),
    path("disputed/<int:turn>/image/<int:number>/", disputed.image, name="disputed_image"),
    path("objections/", disputed.objections, name="objections"),
    path("objections/<int:turn>/", disputed.objection, name="objection"),
    path(
        "objections/<int:turn>/image/<int:number>/", disputed.objected_image, name="objected_image"
    ),
    path("next/", queue.next_page, name="next"),
    path("profile/", profile.profile_page, name="profile"),
    path("reviews/", profile.own_reviews, name="own_reviews"),
    path("contribution/", profile.contribution, name="contribution"),
    path("batches/new/", batches.new_batch, name="new_batch"),
    path("batches/<int:number>/", batches.batch_page, name="batch"),
    path("plans/<int:plan_id>/", batches.settle_plan, name="plan"),
    path("guesses/", overview.call_guesses, name="call_guesses"),
    path("panel/", panel.panel, name="panel"),
    path("panel/invite/", panel.invite_page, name="invite"),
    path("panel/join/", panel.join_pilot_page, name="join_pilot"),
    path("panel/links/", panel.send_links, name="send_links"),
    path("panel/<int:member_id>/", member.member_page, name="member"),
    path("panel/<int:member_id>/link/", member.new_link, name="new_link"),
    path("panel/<int:member_id>/rescue/", member.rescue, name="rescue"),
    path("panel/new-links/", new_links.new_links, name="new_links"),
    path("panel/<int:member_id>/erase/", member.erase_page, name="erase_member"),
    path("quality/", overview.quality, name="quality"),
    path("planner/", study_size.planner, name="planner"),
    path("cards/", protocol.cards, name="cards"),
    path("prices/", protocol.prices, name="prices"),
    path("protocol/", protocol.protocol, name="protocol"),
    path("protocol.toml", protocol.download, name="protocol_file"),
    path("blinding/", blinding.check, name="blinding"),
    path("blinding/conflicts/", blinding.conflicts, name="conflicts"),
    path("blinding/rules/<int:rule_id>/remove/", blinding.drop_rule, name="drop_rule"),
    path("blinding/markers/", blinding.marker, name="marker"),
    path("blinding/answers/", blinding.answers, name="answers"),
    path("blinding/answers/<int:answer_id>/", blinding.answer, name="answer"),
    path("blinding/answers/<int:answer_id>/image/<int:number>/", blinding.image, name="case_image"),
    path("publishing/", lineage.publishing, name="publishing"),
    path("lineage/", lineage.lineage, name="lineage"),
    path("compare/", versions.versions, name="compare"),
    path("purpose/", purpose.purpose_page, name="purpose"),
    path("lock/", closing.lock, name="lock"),
    path("unlock/", closing.unlock, name="unlock"),
    path("evidence/", evidence.evidence, name="evidence"),
    path("records/<int:number>.json", evidence.download_record, name="record"),
    path("unblind/", closing.unblind, name="unblind"),
    path("report/", report.report, name="report"),
    path("report/plot-<int:number>.<slug:picture>", report.plot, name="plot"),
    path("cases/", cases.case_list, name="cases"),
    path("cases/faults/", cases.faults, name="faults"),
    path("cases/<int:case>/", cases.case_page, name="case"),
    path("cases/<int:case>/image/<int:number>/", cases.image, name="unblinded_image"),
    path("doubted-keys/", report.send_doubted_keys, name="doubted_keys"),
    path("export.<slug:extension>", report.download, name="download"),
    path("time-sheet.csv", report.time_sheet, name="time_sheet"),
]

urlpatterns = [
    path("", home.home, name="home"),
    path("welcome/", credentials.first_account, name="first_account"),
    path("new-study/", new_study.new_study_page, name="new_study"),
    path("map/", versions.evidence_map, name="map"),
    path("map.<slug:extension>", versions.download_map, name="download_map"),
    path("agreement/", ratings.agreement, name="agreement"),
    path("rank/", ratings.rank, name="rank"),
    path("examples/<slug:template>.csv", new_study.example, name="example"),
    path("sign-in/", sign_in.sign_in, name="account_login"),
    path("sign-in/code/", sign_in.code_page, name="sign_in_code"),
    path("sign-in/by-mail/", sign_in.ask_for_link, name="ask_for_link"),
    path("sign-in/<slug:token>/", sign_in.use_link_page, name="use_link"),
    path("sign-on/", sign_on.begin, name="sign_on"),
    path("sign-on/done/", sign_on.finish, name="sign_on_done"),
    path("sign-out/", allauth.logout, name="account_logout"),
    path("account/", credentials.credentials, name="credentials"),
    path("account/again/", sign_in.prove_again, name="prove_again"),
    path("account/device/", sign_in.another_device, name="another_device"),
    path("account/sign-on/", sign_on.connection, name="sign_on_connection"),
    path("account/second-factor/", second_factor.manage, name="second_factor"),
    path("account/second-factor/set-up/", second_factor.set_up, name="set_up_second_factor"),
    path("account/tokens/", tokens.tokens_page, name="tokens"),
    path("account/tokens/<int:token_id>/revoke/", tokens.revoke, name="revoke_token"),
    path("language/", carrying.change_language, name="set_language"),
    path("icd-10/", item.icd10_page, name="icd10"),
    path("notice/<slug:token>/", queue.notice, name="notice"),
    path("review/<slug:token>/", item.review, name="review"),
    path("review/<slug:token>/draft/", item.autosave, name="draft"),
    path("review/<slug:token>/undo/", item.undo, name="undo"),
    path("review/<slug:token>/skip/", objecting.skip_page, name="skip"),
    path("review/<slug:token>/object/", objecting.object_page, name="object"),
    path("review/<slug:token>/correct/", objecting.correct, name="correct"),
    path("review/<slug:token>/decide/", adjudicating.decide_page, name="decide"),
    path("review/<slug:token>/image/<int:number>/", item.image, name="review_image"),
    path("objection/<slug:token>/", adjudicating.rule_page, name="rule"),
    path("objection/<slug:token>/image/<int:number>/", adjudicating.image, name="rule_image"),
    path("guess/<slug:token>/", guessing.guess_page, name="guess"),
    path("guess/<slug:token>/image/<int:number>/", guessing.image, name="guess_image"),
    path("write/<slug:token>/", writing.write_page, name="write"),
    path("write/<slug:token>/draft/", writing.autosave, name="write_draft"),
    path("write/<slug:token>/image/<int:number>/", writing.image, name="write_image"),
    path("studies/<slug:slug>/", include(study)),
    _OnFirstUse(RoutePattern("api/v1/"), "frontend.api.urls", app_name="api", namespace="api"),
    path("", include("frontend.server.health")),
]

handler400 = "frontend.pages.stale.bad_request"
handler500 = "frontend.pages.stale.server_error"

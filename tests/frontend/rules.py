"""Who may use each route. A route that is not here fails `test_access.py`.

Roles are those in one study. The owner is the reviewer whose token is in the address.
"""

BOTH = {"coordinator with the key"}
COORDINATOR, KEY_HOLDER, OWNER = {"coordinator"} | BOTH, {"key holder"} | BOTH, {"reviewer"}
REVIEWERS = OWNER | {"colleague"}
RUNNERS = COORDINATOR | KEY_HOLDER
READERS = RUNNERS | {"observer"}
MEMBERS = READERS | REVIEWERS
FOUNDERS = COORDINATOR | {"outsider", "removed"}  # They have coordinated some study.
SIGNED_IN = MEMBERS | FOUNDERS
STRANGERS = {"anonymous", "yet to give a code"}
UNENROLLED = {"owing a second factor"}
EVERYONE = SIGNED_IN | STRANGERS | UNENROLLED

# A page's rule holds for every method. `~` stands for /studies/{slug}.
PAGES = [
    (EVERYONE, "/sign-in/{token}/ /sign-on/ /sign-on/done/ /sign-out/ /language/"),
    (SIGNED_IN | STRANGERS, "/welcome/ /sign-in/ /sign-in/code/ /sign-in/by-mail/"),
    (SIGNED_IN | STRANGERS, "/api/v1/ /api/v1/schema"),
    (EVERYONE, "/health/ /health/live/ /health/ready/"),
    (SIGNED_IN | UNENROLLED, "/account/second-factor/set-up/"),
    (SIGNED_IN, "/icd-10/ /agreement/ /rank/ /map/ /map.{extension}"),
    (SIGNED_IN, "/ /account/ /account/sign-on/ /account/second-factor/ /account/tokens/"),
    (SIGNED_IN, "/account/again/ /account/device/"),
    (FOUNDERS, "/new-study/ /examples/{template}.csv"),
    (
        OWNER,
        """/account/tokens/{token_id}/revoke/ /notice/{token}/
        /review/{token}/ /review/{token}/draft/ /review/{token}/undo/ /review/{token}/skip/
        /review/{token}/object/ /review/{token}/correct/ /review/{token}/decide/
        /review/{token}/image/{number}/ /objection/{token}/ /objection/{token}/image/{number}/
        /guess/{token}/ /guess/{token}/image/{number}/
        /write/{token}/ /write/{token}/draft/ /write/{token}/image/{number}/""",
    ),
    (MEMBERS, "~/"),
    (REVIEWERS, "~/next/ ~/profile/ ~/reviews/ ~/contribution/ ~/write/"),
    (READERS, "~/planner/ ~/report/ ~/export.{extension} ~/compare/"),
    (READERS, "~/report/plot-{number}.{picture}"),
    (READERS, "~/cases/ ~/cases/faults/ ~/cases/{case}/ ~/cases/{case}/image/{number}/"),
    (READERS, "~/evidence/ ~/records/{number}.json"),
    (COORDINATOR, "~/unlock/ ~/disputed/ ~/disputed/{turn}/ ~/disputed/{turn}/image/{number}/"),
    (COORDINATOR, "~/objections/ ~/objections/{turn}/ ~/objections/{turn}/image/{number}/"),
    (RUNNERS, "~/try/{turn}/ ~/next-round/ ~/purpose/"),
    (BOTH, "~/panel/join/"),
    (
        COORDINATOR,
        """~/form/ ~/plan/ ~/key-holder/ ~/launch/ ~/copy/ ~/manage/ ~/items/ ~/guesses/ ~/lock/
        ~/batches/new/ ~/batches/{number}/ ~/plans/{plan_id}/ ~/quality/ ~/time-sheet.csv
        ~/panel/ ~/panel/invite/ ~/panel/links/ ~/panel/{member_id}/
        ~/panel/{member_id}/link/ ~/panel/{member_id}/erase/ ~/protocol/ ~/protocol.toml
        ~/panel/{member_id}/rescue/ ~/panel/new-links/ ~/training/ ~/training/{number}/
        ~/terms/ ~/prices/ ~/cards/ ~/doubted-keys/""",
    ),
    (
        KEY_HOLDER,
        """~/imports/ ~/collect/simulator/
        ~/judges/ ~/lineage/ ~/publishing/ ~/collect/ ~/collect/clinicians/ ~/collect/judges/
        ~/import/ ~/import/clear/ ~/import/{upload_id}/ ~/ratings/import/ ~/systems/ ~/unblind/
        ~/blinding/ ~/blinding/conflicts/ ~/blinding/rules/{rule_id}/remove/ ~/blinding/answers/
        ~/blinding/answers/{answer_id}/ ~/blinding/answers/{answer_id}/image/{number}/
        ~/blinding/markers/ ~/try/{turn}/image/{number}/""",
    ),
]

# Under /api/v1, with the scope that the token needs. Any other method is refused to all.
OPERATIONS = [
    (SIGNED_IN, None, "get:/account get:/studies"),
    (SIGNED_IN, "read", "get:/templates get:/map get:/map/{extension}"),
    (FOUNDERS, "manage", "post:/studies"),
    (MEMBERS, None, "get:~"),
    (
        READERS,
        "read",
        """get:~/checklist get:~/batches get:~/progress get:~/agreement get:~/report
        get:~/exports/{extension} get:~/jobs/blinding get:~/jobs/planning get:~/jobs/report""",
    ),
    (READERS, "read", "get:~/records get:~/records/{number} get:~/trail get:~/purpose"),
    (READERS, "read", "get:~/cases get:~/cases/{case} get:~/cases/{case}/images/{number}"),
    (COORDINATOR, "manage", "post:~/unlock"),
    (READERS, "manage", "post:~/interim-look"),
    (
        COORDINATOR,
        "read",
        """get:~/protocol get:~/members get:~/batches/{number} get:~/items get:~/disputes
        get:~/prices""",
    ),
    (
        COORDINATOR,
        "manage",
        """put,patch:~/protocol post:~/amendments post:~/launch post:~/members
        post:~/members/{member_id}/link put:~/members/{member_id}/duties
        post:~/members/{member_id}/standing post:~/batches patch:~/batches/{number}
        post:~/batches/{number}/cases put:~/batches/{number}/reviewers
        post:~/batches/{number}/release post:~/batches/{number}/discard post:~/guesses
        put:~/prices post:~/lock post:~/copy put,delete:~/archive post:~/delete""",
    ),
    (RUNNERS, "manage", "post:~/next-round patch:~/purpose"),
    (BOTH, "manage", "post:~/pilot"),
    (BOTH, "key", "post:~/key-holder"),
    (
        KEY_HOLDER,
        "key",
        """get,put:~/systems get,post:~/uploads get,delete:~/uploads/{upload_id}
        put:~/uploads/{upload_id}/columns post:~/uploads/{upload_id}/commit post:~/ratings
        get,post:~/respondents delete:~/respondents/{respondent_id} get,post,patch:~/collection
        post,put:~/writers get,post:~/judges post:~/simulator-check
        get:~/imports post:~/imports/{number}/withdraw
        get:~/jobs/import/{upload_id} get:~/blinding post:~/blinding/rules
        delete:~/blinding/rules/{rule_id} get,delete:~/answers get:~/answers/{answer_id}
        post:~/answers/{answer_id}/release post:~/answers/{answer_id}/edit
        post:~/blinding/markers post:~/answers/{answer_id}/exclude post:~/unblind""",
    ),
    (REVIEWERS, "review", "post:~/next get,post:~/consent get,patch:~/profile get:~/reviews"),
    (
        OWNER,
        "review",
        """get,post:/notices/{token} get,post:/reviews/{token} put:/reviews/{token}/draft
        post:/reviews/{token}/later post:/reviews/{token}/undo post:/reviews/{token}/correction
        post:/reviews/{token}/skip post:/reviews/{token}/objection
        get:/reviews/{token}/images/{number} get,post:/decisions/{token}
        get:/decisions/{token}/images/{number} get,post:/rulings/{token}
        get:/rulings/{token}/images/{number} get,post:/guesses/{token}
        get:/guesses/{token}/images/{number}""",
    ),
]


def page_rules():
    return {_in_full(page): roles for roles, pages in PAGES for page in pages.split()}


def operation_rules():
    """By route, then by method: the roles, and the scope."""
    rules = {}
    for roles, scope, listed in OPERATIONS:
        for methods, route in (each.split(":") for each in listed.split()):
            by_method = rules.setdefault(f"/api/v1{_in_full(route)}", {})
            by_method |= dict.fromkeys(methods.split(","), (roles, scope))
    return rules


def _in_full(route):
    return route.replace("~", "/studies/{slug}")

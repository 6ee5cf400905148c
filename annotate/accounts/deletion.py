from allauth.account.utils import user_pk_to_url_str
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session

from annotate.accounts.models import User


def delete_account(user: User) -> None:
    """Its addresses, second factors, tokens and reset links go with it, and so do its sessions."""
    theirs = []
    for session in Session.objects.iterator():
        data = session.get_decoded()
        half_way = data.get("account_login", {}).get("user_pk")  # It waits for a code.
        if data.get(SESSION_KEY) == str(user.pk) or half_way == user_pk_to_url_str(user):
            theirs.append(session.pk)
    Session.objects.filter(pk__in=theirs).delete()
    user.delete()

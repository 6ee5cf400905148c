EMAIL, PASSWORD = "ana@example.org", "otter lantern plum"


def is_signed_in(client):
    return client.get("/sign-out/").status_code == 200


def set_password(client, email=EMAIL):
    assert client.post("/account/", {"email": email, "password": PASSWORD}).status_code == 302


def give_password(client, email=EMAIL, password=PASSWORD, **request):
    return client.post("/sign-in/", {"login": email, "password": password}, **request)


def give_code(client, code):
    return client.post("/sign-in/code/", {"code": code})

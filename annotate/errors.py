class Refusal(Exception):
    """Something was not done, for a reason that the user can act on.

    Pages and commands show the message as it is, so it names the cause in plain words.
    """

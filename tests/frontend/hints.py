import json
import shlex
from io import StringIO

from django.core.management import call_command


def followed(message):
    """The JSON that each command in a refusal prints, when it is run as a shell would split it."""
    results = []
    for line in message.splitlines():
        if line.startswith("  annotate "):
            call_command(*shlex.split(line)[1:], stdout=(out := StringIO()), stderr=StringIO())
            results.append(json.loads(out.getvalue()))
    return results

"""Settings, by subject. Nothing has to be set; docs/operating/installation.md lists what can be."""

from annotate.settings.accounts import *  # noqa: F403
from annotate.settings.api import *  # noqa: F403
from annotate.settings.background import *  # noqa: F403
from annotate.settings.database import *  # noqa: F403
from annotate.settings.endpoints import *  # noqa: F403
from annotate.settings.installation import *  # noqa: F403
from annotate.settings.logs import *  # noqa: F403
from annotate.settings.site import *  # noqa: F403

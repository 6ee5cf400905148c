from django.apps import AppConfig
from django.core import checks

from annotate.operations.checks import TAG, check_database, check_settings


class OperationsConfig(AppConfig):
    name = "annotate.operations"

    def ready(self) -> None:
        checks.register(check_settings, TAG)
        checks.register(check_database, TAG)

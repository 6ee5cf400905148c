import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

import django


@contextmanager
def throwaway_installation() -> Iterator[None]:
    """Set Django up on an empty data folder. Models can be imported only inside this."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(ANNOTATE_DATA=folder, DJANGO_SETTINGS_MODULE="annotate.settings")
        django.setup()
        from annotate.operations.data_folder import prepare_data_folder

        prepare_data_folder()
        yield

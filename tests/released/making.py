"""Makes a release's fixtures: `python -m tests.released.making COMMIT`, in a checkout of it.

Every review in them is simulated, and every case and answer is invented.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

import django

from tests.reviews.collecting.endpoint import completion, mock_endpoint

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name, mock_endpoint() as endpoint:
        scratch, folder = Path(name), Path(__file__).parent / sys.argv[1]
        os.environ["DJANGO_SETTINGS_MODULE"] = "annotate.settings"
        os.environ["ANNOTATE_DATA"] = str(scratch / "data")
        os.environ["ANNOTATE_ENDPOINTS"] = f"mock={endpoint.url}"
        endpoint.reply = lambda asked: completion(f"Try a warm compress, {len(asked.text)} times.")
        django.setup()

        from tests.released.studies import make_and_export

        folder.mkdir()
        make_and_export(scratch, folder)
        django.db.connection.close()
        shutil.make_archive(folder / "data", "zip", scratch / "data")

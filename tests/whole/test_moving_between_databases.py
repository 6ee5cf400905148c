import pickle
import subprocess
import sys

from tests.conftest import ROOT
from tests.whole.processes import environment


def test_a_backup_made_while_others_write_goes_to_postgresql_and_back(postgresql, tmp_path):
    def restored_and_saved(source, name, **settings):
        settings |= {"ANNOTATE_DATA": f"{tmp_path / name}-data"}
        done = subprocess.run(
            [sys.executable, "-m", "tests.whole.backing_up", source, tmp_path / name],
            cwd=ROOT,
            env=environment(DJANGO_SETTINGS_MODULE="annotate.settings", **settings),
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return pickle.loads((tmp_path / f"{name}.rows").read_bytes())

    original = restored_and_saved("new", "laptop")
    assert len(original[0]["reviews.Rating"]) >= 12
    assert restored_and_saved(tmp_path / "laptop", "server", DATABASE_URL=postgresql) == original
    assert restored_and_saved(tmp_path / "server", "again") == original

import pytest

from tests.cases.importing.files import Folder


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


@pytest.fixture(params=[".csv", ".xlsx", ".jsonl"])
def suffix(request):
    return request.param

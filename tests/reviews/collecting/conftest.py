import pytest

from tests.reviews.collecting.endpoint import KEY, mock_endpoint


@pytest.fixture
def endpoint(settings, monkeypatch):
    monkeypatch.setattr("reviews.collecting.calls.FIRST_WAIT", 0.01)
    monkeypatch.setattr("reviews.collecting.collector._TICK_SECONDS", 0.02)
    with mock_endpoint() as mock:
        settings.ENDPOINTS, settings.ENDPOINT_KEYS = {"mock": mock.url}, {"mock": KEY}
        yield mock

from tests.reviews.collecting.conftest import endpoint  # noqa: F401

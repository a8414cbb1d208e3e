import pytest

pytest.register_assert_rewrite("tests.released.cases")

from tests.released.cases import furnish  # noqa: E402


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return furnish(tmp_path_factory.mktemp("released"))

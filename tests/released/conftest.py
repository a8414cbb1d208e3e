import pytest

from tests.released.cases import furnish


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return furnish(tmp_path_factory.mktemp("released"))

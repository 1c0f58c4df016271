import pytest


@pytest.fixture
def folders(tmp_path):
    """For --expected and --got."""
    for name in ("old", "new"):
        (tmp_path / name).mkdir()
    return tmp_path / "old", tmp_path / "new"

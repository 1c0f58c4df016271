"""Other people's scans, which are not part of the project."""

import os
from pathlib import Path

import pytest

from support.programs import BUILD, ROOT

DATA = Path(os.environ.get("REPRISE_TEST_DATA", ROOT.parent / "shared" / "data"))

slow = pytest.mark.skipif("sanitize" in BUILD.name, reason="too slow with sanitizers")


def fiberform():
    path = DATA / "volume" / "100_fiberform.tif"
    if not path.exists():
        pytest.skip("REPRISE_TEST_DATA has no volume/100_fiberform.tif")
    return path

import os
from pathlib import Path

import pytest

os.environ["MVBENCH_OFFLINE"] = "1"
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(variable, "1")
if os.environ.get("MVBENCH_DATA"):
    os.environ["MVBENCH_DATA"] = str(Path(os.environ["MVBENCH_DATA"]).resolve())


@pytest.fixture(autouse=True)
def _own_download_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MVBENCH_CACHE", str(tmp_path / "download-cache"))


@pytest.fixture(scope="session")
def real_data():
    """The folder of downloaded data sets."""
    folder = os.environ.get("MVBENCH_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs the downloaded data sets: set MVBENCH_DATA to their folder")
    return Path(folder)

import pytest

import tailrace as tr


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda" and tr.devices() == ["cpu"]:
        pytest.skip("this machine has no GPU")
    return request.param


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Each test runs in an empty folder of its own."""
    monkeypatch.chdir(tmp_path)
    return tmp_path

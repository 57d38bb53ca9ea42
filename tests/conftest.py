import gc
import os
import tempfile

import pytest
import torch
from hypothesis import HealthCheck, settings

import gatviz
from gatviz.cli import main
from tests.browser.driver import serving
from tests.support import awkward_graph, shared

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("EXAMPLES", 25)),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")
torch.set_num_threads(1)


def pytest_collection_finish():
    gc.freeze()  # or every full collection walks through all that the libraries have imported


@pytest.fixture(scope="session", autouse=True)
def no_datasets_and_no_downloads(tmp_path_factory, worker_id):
    """A test that wants a dataset asks for it; any other finds none, and cannot fetch one."""
    with pytest.MonkeyPatch.context() as patch, tempfile.TemporaryDirectory() as cache:
        patch.setenv("GATVIZ_CACHE", cache)
        # One store for every server of the test run, so that the default models are trained once.
        base = tmp_path_factory.getbasetemp()
        patch.setenv("GATVIZ_HOME", str((base if worker_id == "master" else base.parent) / "home"))
        patch.delenv("GATVIZ_DATA", raising=False)
        patch.delenv("GATVIZ_LESSONS", raising=False)
        patch.setattr("gatviz.datasets.downloads.HOST", "http://127.0.0.1:0")
        yield


@pytest.fixture(scope="session")
def server():
    """The app, for every test that does not restart it or give it options."""
    with serving() as running:
        yield running


@pytest.fixture
def datasets(monkeypatch):
    monkeypatch.setenv("GATVIZ_DATA", str(shared("data")))


@pytest.fixture(scope="session")
def cora_run():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GATVIZ_DATA", str(shared("data")))
        return gatviz.train(gatviz.load_graph("cora"), "paper")


@pytest.fixture
def awkward():
    return awkward_graph()


@pytest.fixture(scope="session")
def two_clues_run():
    return gatviz.train(gatviz.load_graph("two-clues"))


@pytest.fixture(scope="session")
def karate_run():
    return gatviz.train(gatviz.load_graph("karate"))


@pytest.fixture(scope="session")
def molecules_run():
    return gatviz.train(gatviz.load_graph("molecules"))


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The folder that `gatviz site` writes."""
    folder = tmp_path_factory.mktemp("site") / "a course" / "講義"
    main(["site", "-o", str(folder)])
    return folder


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write_file


@pytest.fixture
def cli(capsys):
    """Runs the command, and returns its exit status, output and errors."""

    def run(*arguments):
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            return stop.code, *capsys.readouterr()
        return 0, *capsys.readouterr()

    return run

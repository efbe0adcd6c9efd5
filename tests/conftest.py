"""Connects pytest to a build folder. doc/testing.md describes the harness."""
import os
import sys
from pathlib import Path

import pytest

sys.dont_write_bytecode = True
pytest.register_assert_rewrite("harness")

from harness import build, compilers  # noqa: E402

collect_ignore = [] if build.CUDA else ["plugins/cuda", "gpu"]


def pytest_addoption(parser):
    parser.addoption("--clang", type=int, action="append",
                     help="build tests/cases, and the tests marked `clang`, with this one only; may be repeated")
    parser.addoption("--reuse-programs", action="store_true",
                     help="keep compiled test programs in the build folder, for the next run")


def pytest_sessionstart(session):
    if not hasattr(session.config, "workerinput"):
        try:
            build.make("stage")
        except AssertionError as error:
            pytest.exit(str(error), returncode=1)


def pytest_generate_tests(metafunc):
    marker = metafunc.definition.get_closest_marker("clang")
    if marker:
        chosen = metafunc.config.getoption("--clang") or compilers.CLANGS
        metafunc.parametrize("clang", [version for version in marker.args if version in chosen])


def pytest_collection_modifyitems(items):
    items[:] = [item for item in items if build.CUDA or not item.get_closest_marker("cuda")]


def pytest_terminal_summary(terminalreporter):
    if not build.CUDA:
        terminalreporter.write_line("Built without the CUDA toolkit: the CUDA plugin and GPU images "
                                    "are NOT TESTED. See doc/install.md.", yellow=True)


@pytest.fixture(scope="session", autouse=True)
def program_cache(request, tmp_path_factory):
    """One folder of compiled programs for the run, which pytest-xdist's workers share."""
    base = tmp_path_factory.getbasetemp()
    if request.config.getoption("--reuse-programs"):
        base = build.BUILD / "tests"
    elif "PYTEST_XDIST_WORKER" in os.environ:
        base = base.parent
    compilers.use_cache(Path(base, "program-cache"))


@pytest.fixture(autouse=True)
def own_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

"""Traces of loop.c that many tests read, each recorded once."""
import shutil

import pytest

from harness import compile_program, offtrace


@pytest.fixture(scope="session")
def loop():
    return compile_program("analysis/loop.c")


@pytest.fixture(scope="session")
def recorded(tmp_path_factory, loop):
    def make(*arguments):
        trace = tmp_path_factory.mktemp("loop") / "trace"
        offtrace("run", "--no-report", "-o", trace, "--", loop, *arguments)
        return trace
    return make


@pytest.fixture(scope="session")
def clean_trace(recorded):
    return recorded(1000)


@pytest.fixture(scope="session")
def leaky_trace(recorded):
    return recorded(3, "leak")


@pytest.fixture
def spare_trace(clean_trace, tmp_path):
    """A copy of the clean trace, to damage."""
    return shutil.copytree(clean_trace, tmp_path / "spare")

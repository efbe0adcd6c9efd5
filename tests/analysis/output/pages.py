"""Fixtures and measurements for the tests of the HTML report."""
import json
import re
from pathlib import Path

import pytest
from browser import browser
from harness import offtrace


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    with browser(tmp_path_factory.mktemp("chromium")) as page:
        yield page


@pytest.fixture
def show(page):
    def show(recording):
        path = Path("report.html")
        path.write_text(offtrace("report", "--format", "html", recording.trace).stdout)
        page.open(path)
        return path

    yield show
    assert not (problems := page.problems()), problems


def shown_length(page):
    """Of the timeline's window, in nanoseconds."""
    number, unit = re.search(r"\(([\d.]+) (\S+)\)", page.texts("#window")[0]).groups()
    return float(number) * 1000 ** ["ns", "µs", "ms", "s"].index(unit)


def painted_share(page, selector):
    """Of the columns in the canvas's lower half."""
    return page.evaluate(f"""(() => {{
        const canvas = document.querySelector({json.dumps(selector)});
        const row = canvas.getContext("2d").getImageData(0, canvas.height * 0.7, canvas.width, 1).data;
        return row.filter((alpha, at) => at % 4 === 3 && alpha).length / canvas.width;
    }})()""")

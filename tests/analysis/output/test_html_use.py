"""The HTML report as a new user tries it: by keyboard, by touch, on a phone and on paper."""
from harness import TESTS, compile_program, record, source
from pages import page, painted_share, show, shown_length  # noqa: F401
from solvers import solver

MPIEXEC = ["mpiexec.mpich", "-launcher", "fork", "-hosts", "127.0.0.1", "-n", 4]
REVEAL = ".finding button.link"


def many_arrays(leaked=-1):
    return record(compile_program(source("""
        #include <stdlib.h>
        static int pool[3500][4];
        int main(int count, char **arguments) {
            for (int i = 0; i < 3500; i++) {
                int *row = pool[i];
        #pragma omp target enter data map(to: row[0:4])
                if (i + 1 != atoi(arguments[1])) {
        #pragma omp target exit data map(release: row[0:4])
                }
            }
        }""")), leaked)


def focused(page):
    return page.evaluate("document.activeElement.textContent")


def is_in_view(page, selector):
    return page.evaluate(f"""(() => {{
        const box = document.querySelector("{selector}").getBoundingClientRect();
        return box.top >= 0 && box.bottom <= $("history").getBoundingClientRect().top;
    }})()""")


def test_the_focus_passes_a_row_that_unfolds(page, show):
    show(record(solver(), 3))
    page.evaluate("document.querySelector('tr.unfolds').focus()")
    row = focused(page)
    page.press("Enter")
    assert page.texts("tr.detail")
    page.press("Tab")
    assert focused(page) != row


def test_a_finding_opens_the_rank_that_leaks(page, show):
    show(record(*MPIEXEC, solver(), 3, "leak"))
    page.click(REVEAL)
    assert page.texts("#history h2") == ["halo"] and "rank 3" in page.texts("#history")[0]
    assert is_in_view(page, ".lane.chosen")


def test_a_finding_opens_the_very_mapping_that_leaks(page, show):
    for leaked in (40, 3000):
        show(many_arrays(leaked))
        page.click(REVEAL)
        assert f" mapping {leaked}, of host address" in page.texts("#history")[0]
        assert len(page.texts("#history tbody tr")) == 2


def test_a_bar_is_read_by_keyboard_and_the_panel_keeps_the_focus(page, show):
    show(record(solver(), 5))
    page.evaluate("document.querySelector('.lane.kernels > span').focus()")
    page.press("Enter")
    first = page.texts("#history p")[0]
    assert "solver.c:" in first and " for " in first
    page.press("Tab")
    for _ in range(2):
        assert focused(page) == "Next"
        page.press("Enter")
    assert page.texts("#history p")[0] != first
    before = shown_length(page)
    page.press("w")
    assert shown_length(page) < before
    page.press("Escape")
    assert focused(page).startswith("kernels")


def test_a_bar_is_read_by_touch(page, show):
    show(record(solver(), 5))
    page.evaluate("document.querySelector('.lane.phase > span').click()")
    page.click("#history .actions button:nth-last-child(2)")
    page.press("Escape")
    point = page.point(".lane.phase canvas")
    page.call("Input.dispatchTouchEvent", type="touchStart", touchPoints=[point])
    page.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
    page.settle()
    assert not page.evaluate("$('history').hidden") and page.texts("#history h2") == ["setup"]


def test_the_filter_finds_the_words_that_it_shows_and_says_when_there_are_none(page, show):
    show(record(solver(), 3))

    def filter_by(words):
        page.evaluate(f"""{{ const input = document.querySelector("#transfers-copies input");
                             input.value = "{words}"; input.oninput() }}""")
        return (len(page.texts("#transfers-copies tbody tr")),
                page.evaluate("document.querySelector('#transfers-copies .no-match').hidden"))

    assert filter_by("To device") == (2, True)
    assert filter_by("nothing") == (0, False)


def test_a_crash_has_a_mark_and_a_link_and_comes_first(page, show):
    show(record(compile_program(TESTS / "cases/postmortem/crash_in_kernel.c"), status=None))
    assert page.texts("nav a")[:2] == ["Findings", "Post-mortem"]
    page.click(REVEAL)
    assert page.texts("#history h2") == ["crash"] and painted_share(page, ".lane.ending canvas") > 0
    page.evaluate("document.querySelector('.lane.kernels > span').click()")
    page.evaluate("[...document.querySelectorAll('#history button')].find((each) => /Next/.test(each.textContent)).click()")
    assert "until the process crashed" in page.texts("#history p")[0]


def test_a_failing_status_is_no_normal_end(page, show):
    show(record(compile_program(source("int main(void) {\n#pragma omp target\n;\nreturn 1; }")), status=1))
    assert "exited with status 1" in page.texts("#postmortem")[0]


def test_printing_draws_the_lanes_that_were_never_on_the_screen(page, show):
    page.resize(1280, 100)
    show(record(solver(), 5, "leak"))
    assert painted_share(page, ".lane.mapping canvas") == 0
    page.call("Page.printToPDF")
    assert painted_share(page, ".lane.mapping canvas") > 0
    page.resize(1280, 1000)


def test_a_double_click_low_in_the_window_zooms(page, show):
    show(many_arrays())
    page.evaluate("document.querySelector('.lane.mapping').scrollIntoView({block: 'end'}); scrollBy(0, -360)")
    page.settle()
    box = page.evaluate("document.querySelector('.lane.mapping canvas').getBoundingClientRect().toJSON()")
    page.resize(1280, int(box["bottom"]) + 20)
    point, before = {"x": box["x"] + 0.97 * box["width"], "y": box["y"] + 10}, shown_length(page)
    for count in (1, 2):
        for kind in ("mousePressed", "mouseReleased"):
            page.mouse(kind, point, button="left", clickCount=count)
    page.settle()
    assert shown_length(page) < before / 10
    page.resize(1280, 1000)


def test_a_phone_shows_whole_lines_and_the_count(page, show):
    page.resize(390, 800)
    show(record(solver(), 3, "leak"))
    page.click(REVEAL)
    right_edges = page.evaluate("[...document.querySelectorAll('#history th')].map((cell) => cell.getBoundingClientRect().right)")
    assert len(right_edges) == 6 and max(right_edges) <= 390
    assert page.evaluate("""[...document.querySelectorAll("#history td code, .places code")].every((code) => {
        const range = new Range(); range.selectNodeContents(code); return range.getClientRects().length === 1 })""")
    page.resize(1280, 1000)

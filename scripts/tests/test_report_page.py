"""report.html in Chromium, driven by mouse and keyboard."""

import re

import pytest
from browser import PROGRAM, Browser
from invented_runs import HOSTILE, invent

from handlebench import report
from handlebench.runs import analysis
from handlebench.runs.results import TIME, Key

pytestmark = pytest.mark.skipif(not PROGRAM, reason="Chromium is not installed")

NAMES = ["base", *HOSTILE, *(f"strategy-{n}" for n in range(10))]
COSTS = {name: 1.3**index for index, name in enumerate(NAMES)}
CHART = ".chart > svg"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    started = Browser(tmp_path_factory.mktemp("profile"))
    yield started
    started.close()


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    run = invent(COSTS, workloads=["churn"], traces=HOSTILE, host=HOSTILE[0])
    run.warnings = run.notes = HOSTILE
    report.write(run, folder)
    return run, folder


@pytest.fixture
def page(browser, drawn):
    browser.open(drawn[1] / "report.html")
    yield browser
    assert browser.seen("Runtime.exceptionThrown") == browser.seen("Log.entryAdded") == []
    requests = [each["request"]["url"] for each in browser.seen("Network.requestWillBeSent")]
    assert requests == [(drawn[1] / "report.html").as_uri()]


def picked(page):
    return page.each("#tooltip:not([hidden]) .picked td")


def test_names_stay_text(page):
    assert page.each("#legend span") == [*NAMES, "twin", "floor"]
    assert page.each(".banner li") == HOSTILE
    page.hover(".chart .impl1 use")
    assert picked(page)[0] == HOSTILE[0]
    assert page.each("img") == []
    assert page.value("document.documentElement.scrollWidth <= innerWidth")


def test_lines_and_rows_switch_off_and_on(page):
    def shown():
        rows = page.each("main tr.impl2", "it.hidden")
        return len(page.each(".series")), len(page.each(".series.impl2")), all(rows), any(rows)

    assert shown() == (36, 2, False, False)
    page.click("#legend .impl2")
    assert shown() == (34, 0, True, True)
    page.click("#none")
    assert shown() == (0, 0, True, True)
    page.hover(CHART)
    page.press(CHART, "ArrowRight")
    assert picked(page) == []
    page.press("#legend .impl2 input", " ")
    assert shown() == (2, 2, False, False)
    page.click("#all")
    assert shown() == (36, 2, False, False)


def test_hover_gives_the_figure_and_its_interval(page, drawn):
    key = Key(NAMES[7], "churn", "single", 1024, TIME)
    figure = next(each for each in analysis.figures(drawn[0]) if each.key == key)
    page.hover(".chart .impl7 use")
    name, *said = picked(page)
    numbers = [float(number) for number in re.findall(r"[\d.]+", " ".join(said))]
    assert name == key.impl
    assert numbers == pytest.approx([*figure.value, figure.ratio.value], rel=0.01)
    assert said[-1].endswith("slower")
    page.hover("h1")
    assert picked(page) == []


def test_arrow_keys_walk_the_chart(page):
    page.press(CHART, "ArrowRight")
    assert page.each("#tooltip b")[0].startswith("1,024 live objects")
    page.press(CHART, "ArrowRight")
    assert page.each("#tooltip b")[0].startswith("32,768 live objects")
    for _ in range(2):
        page.press(CHART, "ArrowUp")
    assert picked(page)[0] in NAMES[1:3]
    page.press(CHART, "Escape")
    assert picked(page) == []


def test_ratios_put_the_baseline_on_a_level_line(page):
    def heights():
        return set(page.each(".chart .impl0 use", "it.getAttribute('y')"))

    assert len(heights()) == 4
    page.click("#view [value=ratio]")
    assert len(heights()) == 1


def test_buttons_choose_the_size(page):
    shown = ".option:not([hidden]) h4"
    assert page.each(shown)[0] == "At 32K live objects"
    page.click(".choice button")
    assert page.each(shown)[0] == "At 1K live objects"


def test_the_page_and_the_plots_share_their_colours(page, drawn):
    plot = (drawn[1] / "plots" / "churn.svg").read_text(encoding="utf-8")
    legend = plot[plot.index('id="legend_1"') :].split("</text>")[:-1]
    in_plot = [re.search(r"stroke: (#\w+)", entry)[1] for entry in legend]
    colour = "getComputedStyle(it).getPropertyValue('--colour')"
    assert page.each("#legend label", colour) == in_plot
    assert len(set(in_plot)) == 18


def test_two_runs_stand_side_by_side_on_one_switch(browser, tmp_path):
    runs = [invent(costs, workloads=["resolve-chain"]) for costs in ({"x": 1, "y": 2}, {"y": 1})]
    report.write_side_by_side(runs, tmp_path)
    browser.open(tmp_path / "report.html")
    left, right = browser.each(CHART, "it.getBoundingClientRect().toJSON()")
    assert left["top"] == right["top"] and left["right"] < right["left"]
    assert len(browser.each(".series.impl1")) == 2
    browser.click("#legend .impl1")
    assert browser.each(".series.impl1") == browser.seen("Runtime.exceptionThrown") == []

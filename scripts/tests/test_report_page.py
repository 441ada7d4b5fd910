"""report.html in Chromium, driven by mouse, keyboard and touch."""

import re

import pytest
from browser import PROGRAM, Browser
from invented_runs import HOSTILE, invent

from handlebench import report
from handlebench.base import paths
from handlebench.report.content.run import Run
from handlebench.runs import analysis, results
from handlebench.runs.results import TIME, Key

pytestmark = pytest.mark.skipif(not PROGRAM, reason="Chromium is not installed")

NAMES = ["base", *HOSTILE, *(f"strategy-{n}" for n in range(10))]
COSTS = {name: 1.3**index for index, name in enumerate(NAMES)}
CHART = ".chart > svg"
READOUT = ".readout:not([hidden])"
MAIN = ".choice .option:not([hidden])"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    started = Browser(tmp_path_factory.mktemp("profile"))
    yield started
    started.close()


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    shape = {"workloads": ["churn"], "modes": ["inline", "batch"], "traces": HOSTILE}
    run = invent(COSTS, host=HOSTILE[0], **shape)
    run.warnings = run.notes = HOSTILE
    report.write(run, folder)
    return run, folder


@pytest.fixture(scope="module")
def ordinary(tmp_path_factory):
    """Like a default run, with a user's prebuilt module and threads."""
    folder = tmp_path_factory.mktemp("run")
    costs = {"generational": 0.22, "ids": 90, "prebuilt-module": 0.3, "bitmap": 0.25}
    shape = {"workloads": ["resolve-random", "churn", "frame"], "threads": [1, 2, 4]}
    sizes = [1 << power for power in range(10, 25, 2)]
    run = invent(costs, sizes, not_inlined=["prebuilt-module"], scatter=0.1, **shape)
    run.contender("bitmap").check["promises"]["checks-owner"] = "not reached"
    run.contender("generational").check |= {"held_reuses": 16_777_281}
    run.contender("generational").check["promises"]["stale-horizon"] = "held"
    report.save(report.draw([run], with_plots=False), folder)
    return folder / "report.html"


@pytest.fixture
def laptop(browser, ordinary):
    browser.open(ordinary, 1366, 768)
    yield browser
    assert browser.seen("Runtime.exceptionThrown") == []


@pytest.fixture
def phone(browser, ordinary):
    browser.open(ordinary, 360, 640, touch=True)
    yield browser
    assert browser.seen("Runtime.exceptionThrown") == []


@pytest.fixture
def page(browser, drawn):
    browser.open(drawn[1] / "report.html")
    yield browser
    assert browser.seen("Runtime.exceptionThrown") == browser.seen("Log.entryAdded") == []
    requests = [each["request"]["url"] for each in browser.seen("Network.requestWillBeSent")]
    assert requests == [(drawn[1] / "report.html").as_uri()]


def picked(page):
    return page.each(".readout:not([hidden]) .picked td")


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
    key = Key(NAMES[7], "churn", "inline", 1024, TIME)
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
    assert page.each(".readout div")[0].startswith("live objects: 1,024")
    page.press(CHART, "ArrowRight")
    assert page.each(".readout div")[0].startswith("live objects: 32,768")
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
    runs = [
        invent(costs, workloads=["resolve-chain"], modes=["single"])
        for costs in ({"x": 1, "y": 2}, {"y": 1})
    ]
    report.save(report.draw(runs, with_plots=False), tmp_path)
    browser.open(tmp_path / "report.html")
    left, right = browser.each(CHART, "it.getBoundingClientRect().toJSON()")
    assert left["top"] == right["top"] and left["right"] < right["left"]
    assert len(browser.each(".series.impl1")) == 2
    browser.click("#legend .impl1")
    assert browser.each(".series.impl1") == browser.seen("Runtime.exceptionThrown") == []


def inside(inner, outer):
    return all(inner[side] >= outer[side] - 1 for side in ("left", "top")) and all(
        inner[side] <= outer[side] + 1 for side in ("right", "bottom")
    )


def test_the_answer_is_the_first_screen_and_the_main_table_fits_a_laptop(laptop):
    assert laptop.each("h2")[0] == "In short"
    assert laptop.box("section")["bottom"] <= 768
    assert laptop.each(f"{MAIN} .table", "it.scrollWidth <= it.clientWidth")[0]
    assert "peer" not in laptop.value("document.body.textContent")


# Opens the readout on every point, and finds the point's cell by its table, row and column.
EVERY_POINT = """readouts.flatMap((readout) => readout.chart.points.flatMap((point) => {
  const section = readout.chart.figure.closest("section");
  const { title } = readout.chart;
  const sheet = all("details .sheet", section).find((it) => it.textContent.includes(title));
  if (!sheet) return [];
  readout.show(point);
  const label = readout.chart.data.sizes.find(([size]) => size === point.size)[1];
  const column = all("thead th", sheet).findIndex((it) => it.textContent.split(" ")[0] === label);
  const cell = sheet.querySelector(`tr.impl${point.impl}`).children[column];
  const detail = cell.querySelector("small:not(.hint)")?.textContent ?? "";
  const printed = [cell.firstChild.data.trim(), cell.title.split(", ")[0], detail];
  return [[all(".picked td", readout.box).slice(1).map((it) => it.textContent), printed]];
}))"""


def test_every_point_prints_the_numbers_of_its_cell(laptop):
    pairs = laptop.value(EVERY_POINT)
    assert len(pairs) == (3 * 8) * (6 + 6 + 5) + 3 * (6 + 5)
    assert [pair for pair in pairs if pair[0] != pair[1]] == []


def test_every_ratio_follows_from_the_times_beside_it(laptop):
    cell = "`${cell.firstChild.data} ${cell.querySelector('small:not(.hint)')?.textContent}`"
    rows = f"[...it.rows].map((row) => [...row.cells].slice(1).map((cell) => {cell}))"
    ratios = 0
    for baseline, *others in laptop.each("details tbody", rows):
        for row in others:
            for cell, base in zip(row, baseline, strict=True):
                if found := re.match(r"([\d.,]+) +([\d.,]+)×", cell):
                    time, ratio = (float(each.replace(",", "")) for each in found.groups())
                    under = float(base.split()[0])
                    assert ratio == pytest.approx(time / under, rel=0.016, abs=0.006)
                    ratios += 1
    assert ratios > 300


def test_a_readout_names_its_chart_stays_inside_it_and_leaves_with_it(laptop):
    for number, mode in enumerate(("inline", "single", "batch"), 1):
        figure = f".chart:nth-child({number})"
        for point in ("first", "last"):
            laptop.hover(f"{figure} .impl1 use:{point}-of-type")
            workload = laptop.each("h3")[0]
            assert laptop.each(f"{READOUT} b") == [f"{workload}, {mode}"]
            assert inside(laptop.box(READOUT), laptop.box(figure))
    laptop.hover("h1")
    laptop.press(CHART, "ArrowRight")
    laptop.settle()
    assert picked(laptop)
    laptop.value("scrollTo(0, 0)")
    laptop.settle()
    assert picked(laptop) == []


def test_a_readout_stays_after_a_tap_and_fits_a_phone(phone):
    phone.tap(".chart:nth-child(2) .impl1 use:last-of-type")
    assert picked(phone)[0] == "ids"
    screen = {"left": 0, "top": 0, "right": 360, "bottom": 640}
    phone.value(f"document.querySelector('{READOUT}').scrollIntoView({{block: 'nearest'}})")
    assert inside(phone.box(READOUT), screen) and inside(phone.box(f"{READOUT} table"), screen)
    assert phone.value("document.documentElement.scrollWidth") == 360
    phone.tap(".chart:nth-child(3) > svg")
    assert phone.each(READOUT, "it.parentElement.matches(':nth-child(3)')") == [True]
    phone.tap("h3")
    assert picked(phone) == []


def shown_hints(page):
    return [text for text in page.each(".hint", "it.offsetHeight ? it.textContent : ''") if text]


def test_intervals_and_reasons_are_reached_by_keyboard(laptop):
    assert shown_hints(laptop) == []
    laptop.press(f"{MAIN} .explain input", " ")
    hints = shown_hints(laptop)
    assert "a prebuilt module" in hints
    assert [hint for hint in hints if re.fullmatch(r".* to .*, 6 rounds; ratio .* to .*", hint)]


def test_intervals_and_reasons_are_reached_by_touch(phone):
    phone.tap(f"{MAIN} td[title='a prebuilt module']")
    assert shown_hints(phone) == ["a prebuilt module"]


@pytest.mark.parametrize("screen", ["laptop", "phone"])
def test_headings_stay_in_view_and_off_the_names(request, screen):
    page = request.getfixturevalue(screen)
    page.value(f"""{{
        const frame = document.querySelector("{MAIN} .table");
        frame.scrollIntoView();
        scrollBy(0, 120);
        frame.scrollLeft = 200 }}""")
    page.settle()
    head, name = page.box(f"{MAIN} thead"), page.box(f"{MAIN} tbody th")
    assert page.box(f"{MAIN} .table")["top"] < -100 and head["top"] == pytest.approx(0, abs=1)
    for y in (head["top"] + 5, head["bottom"] - 5):
        corner = f"document.elementFromPoint({name['right'] - 5}, {y})"
        assert page.value(f"{corner}.matches('thead th:first-child')")


def test_findings_lead_with_the_recommendation_and_date_each_figure_of_memory(browser, tmp_path):
    run = results.load(paths.ROOT / "scripts/tests/released/files/advice")
    advice = Run(run).advice
    report.save(report.draw([run], with_plots=False), tmp_path)
    browser.open(tmp_path / "report.html")
    said = browser.each("#part1 li, #part3 li")
    assert browser.each("#part3 h2") == ["Findings"] and advice["ruled_out"]
    assert advice["recommended"] in said[0]
    assert browser.each("#part3 li")[0].startswith(f"{advice['recommended']} is the recommended")
    assert not set(advice["ruled_out"]) & set(re.findall(r"[\w-]+", " ".join(said)))
    memory = [each for each in said if re.search(r"\d B\b", each)]
    assert memory and all(re.search("freshly grown|replaced 10 times", each) for each in memory)
    assert not re.search("no matter|at worst|up to 0", " ".join(browser.each("th, td")))


def test_the_side_bar_links_every_workload(laptop):
    workloads = laptop.each("nav .workload")
    assert sorted(workloads) == ["churn", "frame", "resolve-random", "threads-churn"]
    laptop.click("nav .workload")
    laptop.settle()
    assert laptop.each(":target h3") == workloads[:1] and 0 <= laptop.box(":target h3")["top"] < 60


def test_the_main_table_offers_each_size_that_is_quoted(laptop):
    quoted = set(re.findall(r"\b\d+[KM]\b", " ".join(laptop.each("#part1 li, #part2 li"))))
    offered = laptop.each(".choice", "all('button', it).map((each) => each.textContent)")[0]
    assert len(quoted) >= 4 and quoted <= set(offered)


def test_promises_say_whether_they_were_checked(laptop):
    def promises(impl):
        return [
            " ".join(text.split()) for text in laptop.each(f"{MAIN} .impl{impl} td", "it.innerText")
        ]

    assert promises(0)[:2] == ["always checked to 16 million reuses", "yes checked"]
    assert promises(3)[:3] == ["always declared only", "yes declared only", "yes checked"]

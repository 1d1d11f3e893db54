"""The interactive page, in headless Chromium. Every test also demands a silent console and no requests."""

import subprocess
import sys
from pathlib import Path

import pytest
from browser import Browser
from toolchain import build, require, sample

import bootsim
from bootsim.render.html import report_html

STATE = "#objects .object.selected .state"


@pytest.fixture(scope="module")
def browser():
    require("chromium")
    with Browser() as browser:
        yield browser


@pytest.fixture
def visit(browser, tmp_path):
    path = tmp_path / "page.html"

    def visit(firmware, fragment="", **window):
        path.write_text(report_html(firmware if isinstance(firmware, tuple) else traced(firmware)), "ascii")
        browser.open(path, fragment, **window)
        return browser

    yield visit
    assert browser.complaints == []
    assert browser.requests == [path.as_uri()]


def traced(elf, **options):
    return bootsim.trace(elf, history=True, **options)


def step(page):
    return int(page.text("#counter").split()[1].replace(",", ""))


def walk_to(page, words):
    while words not in page.text("#title"):
        before = step(page)
        page.press("ArrowRight")
        assert step(page) == before + 1


def count(page, selector):
    return len(page.texts(selector))


def test_the_command_writes_the_same_page_each_time():
    command = [sys.executable, "-m", "bootsim", "trace", sample("null-vptr"), "--format", "html"]
    first, second = (subprocess.run(command, capture_output=True, text=True) for _ in range(2))
    assert first.returncode == 1
    assert first.stdout == second.stdout
    assert first.stdout.startswith("<!DOCTYPE html>")


def test_a_report_without_history_is_refused():
    with pytest.raises(ValueError, match="history=True"):
        report_html(bootsim.trace(sample("hello")))


def test_stepping_takes_ram_from_garbage_to_set_up_and_back(visit):
    page = visit(sample("hello"))
    at_reset = page.text("#bytes")
    assert count(page, "#areas .cell") == count(page, "#areas .cell.garbage") > 0
    walk_to(page, ".data is copied")
    assert count(page, "#areas .copied") > 0 == count(page, "#areas .zeroed")
    walk_to(page, ".bss is zeroed")
    assert count(page, "#areas .cell.garbage") == 0
    assert page.texts("#areas .status") == ["✔ verified"] * 2
    page.press("Home")
    assert page.text("#bytes") == at_reset


def test_stepping_constructs_an_object_and_sets_its_vptr(visit):
    page = visit(sample("vptr-lucky-order"), "#step=1")
    walk_to(page, "initializer of sensor.cpp")
    assert (page.text(STATE), page.text(".selected .vptr .value")) == ("not constructed", "0 (null)")
    walk_to(page, "Sets the vptr")
    assert (page.text(STATE), page.text(".selected .vptr .changed")) == ("being constructed", "vtable for TempSensor")
    assert "TempSensor::TempSensor()" in page.text("#source .current")
    walk_to(page, "temp_sensor is constructed")
    assert (page.text(STATE), page.text("#tally")) == ("constructed", "1 of 2 constructed")


def test_a_failing_boot_opens_at_the_early_use(visit):
    page = visit(sample("null-vptr"))
    assert page.text("#rule") == "error[use-before-construction]"
    assert "return opaque->read();" in page.text("#source .current")
    assert "used too early" in page.text(".selected .badge")
    assert page.text(".byte.focus:nth-child(6)") == "00"
    page.click("#stack .frame:nth-child(2)")
    assert page.text("#file") == "monitor.cpp:3"
    page.press("ArrowLeft")
    assert count(page, ".badge") == 0


def test_keys_and_buttons(visit):
    page = visit(sample("null-vptr"))
    early = step(page)
    page.press("End")
    assert "The boot ends here" in page.text("#title")
    page.press("f")
    assert step(page) == early
    page.press("ArrowLeft", shift=True)
    assert "initializer of monitor.cpp" in page.text("#title")
    page.click("#next-chapter")
    assert step(page) == early
    page.press("Home")
    page.press("ArrowLeft")
    page.click("#next")
    assert step(page) == 2
    page.press("?")
    assert count(page, "#keys[open]") == 1


def test_playing_stops_at_an_error(visit):
    report = traced(sample("null-vptr"))
    early = next(index for index, step in enumerate(report.history.steps, 1) if step.rule)
    page = visit(report, f"#step={early - 1}")
    page.press(" ")
    page.evaluate(
        "new Promise(done => setInterval(() => document.querySelector('#play[aria-pressed=false]') && done()))"
    )
    assert step(page) == early


def test_scrubbing_the_slider_and_the_chart(visit):
    report = traced(sample("hello"), board="stm32f4")
    page, steps = visit(report), len(report.history.steps)
    page.drag("#scrub", 0.01, 0.5, 0.999)
    assert step(page) == steps
    assert page.text("#console").endswith("heartbeat ready")
    page.drag("#chart", 0.9, 0.5)
    assert abs(step(page) - (steps + 1) / 2) <= 1
    page.press("s")
    page.click("#chart")
    nearest = min(abs(step.at - report.instructions / 2) for step in report.history.steps)
    assert abs(report.history.steps[step(page) - 1].at - report.instructions / 2) <= nearest + 2


def test_the_report_below_leads_to_its_moments(visit):
    page = visit(sample("null-vptr"), "#step=1")
    assert (count(page, "#graph .arc.early"), page.text(".need")) == (1, "uses temp_sensor too early")
    page.click("#findings .button")
    assert (page.text("#rule"), page.evaluate("scrollY")) == ("error[use-before-construction]", 0)
    page.click("#graph a")
    assert "initializer of monitor.cpp" in page.text("#title")


def test_costs_sort(visit):
    report = traced(sample("hello"))
    page, costs = visit(report), [initializer.instructions for initializer in report.initializers]
    assert page.texts("#costs td:nth-child(5)") == [f"{cost:,}" for cost in costs]
    page.click("#sort")
    assert page.texts("#costs td:nth-child(5)") == [f"{cost:,}" for cost in sorted(costs, reverse=True)]


def test_a_finding_that_was_suppressed_is_no_longer_an_error(visit):
    page = visit(traced(sample("vptr-lucky-order"))._replace(findings=()))
    page.press("f")
    assert page.text("#rule") == "ignored[order-dependence]"


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_colours_follow_the_system_and_have_contrast(visit, scheme):
    page = visit(sample("null-vptr"), scheme=scheme)

    def luminance(name):
        colour = page.evaluate(f"document.body.style.color = 'var(--{name})', getComputedStyle(document.body).color")
        channels = [int(part) / 255 for part in colour[4:-1].split(",")]
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    for name in ("ink", "quiet", "blue", "teal", "violet", "green", "amber", "red"):
        darker, lighter = sorted([luminance(name), luminance("well")])
        assert lighter / darker >= 4.5, name  # WCAG 2.2, 1.4.3
    assert (luminance("card") < 0.5) == (scheme == "dark")
    page.press("t")
    assert (luminance("card") < 0.5) != (scheme == "dark")


@pytest.mark.parametrize("size", [(1024, 768), (1280, 720), (1920, 1080)])
def test_the_stage_fits_a_projector(visit, size):
    page = visit(sample("hello"), size=size)
    assert page.evaluate("[document.documentElement.scrollWidth, stage.scrollHeight]") == list(size)


def test_names_from_the_image_stay_text(visit, tmp_path):
    source = """
        #line 1 "</script><script>console.error(1)</script>/<img src=x>.cpp"
        volatile int seed = 1;
        namespace std { template <class T> struct vector { [[gnu::noipa]] vector() : size(seed) {} T size; }; }
        template <class T> struct Box { static inline std::vector<T> items; };
        struct Label { [[gnu::noipa]] Label() : text("</script><!--<b>") {} const char *text; } label;
        int main() { return Box<int>::items.size; }
    """
    elf = tmp_path / "<b>&amp;é.elf"
    elf.write_bytes(build({"main.cpp": source}).read_bytes())
    page = visit(elf)
    assert page.text("h1").startswith("<b>&amp;é.elf")
    walk_to(page, "Calls std::vector<int>::vector()")
    assert "<img src=x>.cpp" in page.text("#stack")
    page.press("End")
    assert "Box<int>::items" in page.texts("#objects .name")
    assert "Box<int>::items" in page.text("#costs")
    assert '"</script><!--<b>"' in page.text("#objects")
    assert (count(page, "script"), count(page, "img, int, h1 b")) == (2, 0)


@pytest.mark.parametrize("name", ["vector-table-not-kept", "reset-loop", "systick-without-handler", "stack-into-bss"])
def test_every_step_of_a_broken_boot_can_be_shown(visit, name):
    report = traced(sample(name))
    page = visit(report, "#step=1")
    walk_to(page, report.history.steps[-1].title)
    assert step(page) == len(report.history.steps)


def test_a_thousand_initializers(visit):
    # One file stands in for a thousand, which would take a minute to compile.
    part = "Storage part{0}; [[gnu::constructor]] void make{0}() {{ new (&part{0}) Part({0}); }}\n"
    source = """
        #include <new>
        struct Part { [[gnu::noipa]] Part(int n) : n(n) {} int n; };
        struct Storage { int n; };
        int main() {}
    """
    page = visit(build({"main.cpp": source + "".join(map(part.format, range(1000)))}))
    page.press("End")
    assert page.text("#tally") == "1,000 of 1,000 constructed"
    page.click("#costs tr:nth-child(700) a")
    page.press("ArrowRight")
    assert page.text(STATE) == "being constructed"
    # Only what is in sight is drawn.
    assert count(page, "#spans .span") < 200
    assert count(page, ".object .head") < 100


def test_the_pictures_script(browser, tmp_path):
    subprocess.run([sys.executable, Path(__file__).parents[1] / "scripts" / "make_pictures.py", tmp_path], check=True)
    for name in ("report.png", "page.png"):
        picture = (tmp_path / name).read_bytes()
        assert picture.startswith(b"\x89PNG")
        assert len(picture) > 30_000  # a blank one is far smaller

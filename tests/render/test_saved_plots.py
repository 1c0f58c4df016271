"""The plots of --save, read from their pixels and ticks as a person would, against the tables."""

import base64
import io
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from support.programs import read_table

trg = pytest.mark.workload("trg")
tebd = pytest.mark.workload("tebd")

SCAN = {"bond": 6, "iterations": 10, "field": 1e-3}
WALL = {"evolution": "real", "start": "domain-wall", "jz": 0, "sites": 24, "chi": 16}


def save(reprise, workload, **settings):
    result = reprise.case(workload, "--once", "--save=out", impls=["reference"], **settings)
    assert result.status == 0, result.out + result.err
    return reprise.folder / "out/reference"


def words(element):
    return [text.text for text in element.findall(".//{*}text")]


def plots_in(path):
    """By the label of the colour scale, or else of the upright axis."""
    plots = ElementTree.parse(path).findall(".//{*}svg[@role]")
    return {plot.findall("{*}g[@transform]/{*}text")[-1].text: plot for plot in plots}


def reader(plot, anchor="end", scale=float):
    """Turns a height into a value, by the ticks on the left, or with "start" the colour scale's."""
    ticks = plot.findall(f"{{*}}text[@text-anchor='{anchor}']")
    heights = [float(tick.get("y")) - 4 for tick in ticks]
    return np.poly1d(np.polyfit(heights, [scale(float(tick.text)) for tick in ticks], 1))


def assert_shows(plot, values, curve=0, logarithmic=False):
    scale = np.log10 if logarithmic else np.float64
    read = reader(plot, scale=scale)
    dots = plot.findall(f"{{*}}g[@class='c{curve}']/{{*}}circle")
    shown = read([float(dot.get("cy")) for dot in dots])
    assert shown == pytest.approx(scale(values), abs=abs(read(0.5) - read(0)), rel=0)


def pixels_of(image):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(image.get("href").split(",")[1]))))


@trg
def test_a_scan_shows_its_table_and_its_errors(reprise):
    scan = {"temperature": 2, "temperature_to": 2.6, "points": 4, "derivatives": "both"}
    folder = save(reprise, "trg", **SCAN, **scan)
    table, errors = read_table(folder / "scan.csv"), read_table(folder / "errors.csv")
    plots = plots_in(folder / "scan.svg")
    for name in ("free_energy", "magnetization", "energy", "specific_heat", "susceptibility"):
        assert_shows(plots[name], table[name])
        assert "temperature" in words(plots[name])
    assert_shows(plots["truncation_error"], table["truncation_error"], logarithmic=True)

    read = reader(plots["specific_heat"])
    bars = [bar.get("d") for bar in plots["specific_heat"].findall("{*}g/{*}path")]
    low, high = read(np.array([bar.split()[1].split("V") for bar in bars], float)).T
    assert (high - low) / 2 == pytest.approx(errors["specific_heat"], abs=read(0) - read(0.5))


@trg
def test_the_two_ratios_share_a_plot_with_a_legend(reprise):
    folder = save(reprise, "trg", bond=6, temperature=2, temperature_to=2.6, points=3)
    table, plot = read_table(folder / "scan.csv"), plots_in(folder / "scan.svg")["ratio X"]
    legend = ElementTree.parse(folder / "scan.svg").findall(".//{*}text[@class='legend']")
    assert [entry.text for entry in legend] == ["horizontal", "vertical"]
    for curve, entry in enumerate(legend):
        assert_shows(plot, table[f"ratio_{entry.text}"], curve)


@trg
def test_a_logarithmic_scan_of_the_field_shows_the_power_law(reprise):
    folder = save(reprise, "trg", **SCAN, field_to=0.1, points=3, spacing="log")
    plot = plots_in(folder / "scan.svg")["magnetization"]
    assert_shows(plot, read_table(folder / "scan.csv")["magnetization"], logarithmic=True)
    across = [float(dot.get("cx")) for dot in plot.findall(".//{*}circle")]
    assert across[1] == pytest.approx(np.mean(across), abs=0.1)


@tebd
def test_imaginary_time_shows_its_convergence(reprise):
    folder = save(reprise, "tebd", sites=2, chi=2, dt=0.1, steps=60)
    history, plots = read_table(folder / "history.csv"), plots_in(folder / "history.svg")
    for name in ("energy", "staggered_sz", "entropy"):
        assert_shows(plots[name], history[name])
    assert_shows(plots["energy_above_ground"], history["energy"] + 0.75, logarithmic=True)
    rates = np.abs(np.diff(history["energy"]) / np.diff(history["time"]))
    assert_shows(plots["|d energy / d time|"], rates, logarithmic=True)
    assert not (folder / "light-cone.svg").exists()


@tebd
def test_a_square_has_a_history(reprise):
    folder = save(reprise, "tebd", lattice="square", lx=2, ly=2, chi=2, steps=3)
    energies = read_table(folder / "history.csv")["energy"]
    assert_shows(plots_in(folder / "history.svg")["energy"], energies)


@tebd
def test_the_light_cones_colours_give_the_spins(reprise):
    folder = save(reprise, "tebd", **WALL, dt=0.1, steps=40, measure_every=2)
    spins = read_table(folder / "spins.csv")["sz"].reshape(21, 24)
    plots = plots_in(folder / "light-cone.svg")
    assert list(plots) == ["Sz"]
    assert {"site", "time"} <= set(words(plots["Sz"]))

    cells, bar = plots["Sz"].findall("{*}image")
    picture, colours = pixels_of(cells)[::-1].astype(int), pixels_of(bar)[:, 0]
    rows = ((np.arange(21) + 0.5) / 21 * picture.shape[0]).astype(int)
    columns = ((np.arange(24) + 0.5) / 24 * picture.shape[1]).astype(int)
    levels = np.abs(picture[rows][:, columns, None] - colours).sum(-1).argmin(-1)
    heights = float(bar.get("y")) + levels / (len(colours) - 1) * float(bar.get("height"))
    assert reader(plots["Sz"], "start")(heights) == pytest.approx(spins, abs=0.01)


@tebd
def test_many_sets_are_drawn_in_part_and_say_so(reprise):
    folder = save(reprise, "tebd", **WALL, steps=2, sets=15, sweep_to=1.4)
    for name, count in (("history.svg", 8), ("light-cone.svg", 4)):
        heading, *others = words(ElementTree.parse(folder / name))
        assert f"{count} of 15 sets" in heading
        names = {word for word in others if word.startswith("jz")}
        assert len(names) == count
        assert {"jz = 0", "jz = 1.4"} <= names
    energies = read_table(folder / "history.csv")["energy"].reshape(15, -1)
    assert_shows(plots_in(folder / "history.svg")["energy"], energies[-1], curve=7)


@trg
@tebd
def test_a_browser_shows_every_word_and_error_bar_and_runs_nothing(reprise, browser):
    name = "<script>alert(1)<\"&'.npy"
    np.save(reprise.folder / name, np.kron([[0, 1.0], [1, 0]], [[1, 0], [0, -1]]))
    page = browser.new_page()

    def show(path):
        page.goto(path.as_uri())
        assert page.locator("script, parsererror").count() == 0
        assert page.evaluate("""[...document.querySelectorAll('text')].every(text => {
            const box = text.getBoundingClientRect();
            const frame = text.ownerSVGElement;
            const {e: left, f: top} = frame.getScreenCTM();
            return box.left >= left && box.right <= left + frame.width.baseVal.value &&
                   box.top >= top && box.bottom <= top + frame.height.baseVal.value;
        })""")

    folder = save(reprise, "tebd", bond=name, evolution="real", sites=6, steps=1)
    for file in ("history.svg", "light-cone.svg"):
        show(folder / file)
        assert page.locator(".heading").text_content().endswith(name)

    show(
        save(reprise, "trg", **SCAN, temperature=2.269, temperature_to=2.26901, points=2)
        / "scan.svg"
    )
    stroke = page.locator(".c0 path").first.evaluate("bar => getComputedStyle(bar).stroke")
    assert stroke == "rgb(0, 114, 178)"
    page.close()

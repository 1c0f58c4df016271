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
cluster, anneal, muca, spin, sde = map(
    pytest.mark.workload, ("cluster", "anneal", "muca", "spin", "sde")
)

SCAN = {"bond": 6, "iterations": 10, "field": 1e-3}
WALL = {"evolution": "real", "start": "domain-wall", "jz": 0, "sites": 24, "chi": 16}
RABI = {"spin": 0.5, "wx": "drive", "wz": "detuning", "frame": "lab", "duration": 1, "step": 0.01}
PATHS = {"paths": 32, "steps": 200, "dt": 0.05}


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


def assert_bars(plot, errors):
    read = reader(plot)
    bars = [bar.get("d") for bar in plot.findall("{*}g[@class='c0']/{*}path")]
    low, high = read(np.array([bar.split()[1].split("V") for bar in bars], float)).T
    assert (high - low) / 2 == pytest.approx(errors, abs=read(0) - read(0.5))


def line_of(plot):
    """The x and the y of the first curve's corners."""
    ticks = plot.findall("{*}text[@text-anchor='middle']")[1:]
    across = np.polyfit([float(t.get("x")) for t in ticks], [float(t.text) for t in ticks], 1)
    corners = plot.find("{*}g/{*}polyline").get("points").split()
    x, y = np.array([corner.split(",") for corner in corners], float).T
    return np.polyval(across, x), reader(plot)(y)


def legend_of(path):
    entries = ElementTree.parse(path).findall(".//{*}text[@class='legend']")
    return list(dict.fromkeys(entry.text for entry in entries))


def pixels_of(image):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(image.get("href").split(",")[1]))))


def assert_colours(plot, values, within):
    cells, bar = plot.findall("{*}image")
    picture, colours = pixels_of(cells)[::-1].astype(int), pixels_of(bar)[:, 0]
    rows, columns = (
        ((np.arange(count) + 0.5) / count * pixels).astype(int)
        for count, pixels in zip(values.shape, picture.shape[:2], strict=True)
    )
    levels = np.abs(picture[rows][:, columns, None] - colours).sum(-1).argmin(-1)
    heights = float(bar.get("y")) + levels / (len(colours) - 1) * float(bar.get("height"))
    assert reader(plot, "start")(heights) == pytest.approx(values, abs=within)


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
    assert_bars(plots["specific_heat"], errors["specific_heat"])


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

    assert_colours(plots["Sz"], spins, 0.01)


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


@cluster
def test_a_scan_of_beta_shows_its_table_and_its_errors(reprise):
    folder = save(
        reprise, "cluster", dims="6,6", beta=0.5, beta_to=0.3, temperatures=4, sweeps=2000
    )
    table, plots = read_table(folder / "scan.csv"), plots_in(folder / "scan.svg")
    assert {"energy", "specific_heat", "abs_m", "susceptibility", "moment_ratio"} <= set(plots)
    for name, plot in plots.items():
        assert_shows(plot, table[name])
        assert_bars(plot, table[f"{name}_error"])
        assert line_of(plot)[0] == pytest.approx(table["beta"], abs=1e-3)


@cluster
def test_one_temperature_shows_the_first_chain_at_each_sweep(reprise):
    folder = save(reprise, "cluster", dims="6,6", runs=2, warmup=10, sweeps=30)
    equal, cosines, _ = np.load(folder / "tallies.npy")[:, 0, 0].T
    plots = plots_in(folder / "series.svg")
    assert_shows(plots["energy"], 2 - 2 * equal / 36)
    assert_shows(plots["abs_m"], abs(cosines) / 2**28 / 36)
    rule = plots["energy"].find("{*}path[@class='rule']").get("d")
    assert rule.startswith("M" + plots["energy"].findall(".//{*}circle")[10].get("cx"))
    assert not (folder / "scan.svg").exists()


@anneal
def test_annealing_shows_its_average_and_each_runs_families(reprise):
    folder = save(reprise, "anneal", size=4, replicas=500, beta=0.6, dbeta=0.05, runs=2)
    for file, names in (("table", ["energy", "specific_heat", "abs_m"]), ("ln_g", ["ln_g"])):
        for name in names:
            values = read_table(folder / f"{file}.csv")[name]
            assert_shows(plots_in(folder / f"{file}.svg")[name], values)
    families = read_table(folder / "families.csv")
    assert legend_of(folder / "families.svg") == ["run = 0", "run = 1"]
    for run in (0, 1):
        own = families["rho_t"][families["run"] == run]
        assert_shows(plots_in(folder / "families.svg")["rho_t"], own, run, logarithmic=True)


@muca
def test_multicanonical_sampling_shows_its_tables(reprise):
    folder = save(reprise, "muca", size=4, walkers=64, flatness=0.01, production=4000, points=9)
    for file, name in (("ln_g", "ln_g"), ("thermodynamics", "specific_heat")):
        table, plot = read_table(folder / f"{file}.csv"), plots_in(folder / f"{file}.svg")[name]
        assert_shows(plot, table[name])
        assert_bars(plot, table[f"{name}_error"][table[f"{name}_error"] > 0])
    distances = read_table(folder / "iterations.csv")["distance_from_flat"]
    plot = plots_in(folder / "iterations.svg")["distance_from_flat"]
    assert_shows(plot, distances, logarithmic=True)


@spin
def test_a_spins_projections_follow_rabis_formula(reprise):
    folder = save(reprise, "spin", **RABI, drive=9, detuning=0, start_time=2)
    plots = plots_in(folder / "projections.svg")
    for name, expected in (("jy", lambda angle: -np.sin(angle)), ("jz", np.cos)):
        times, shown = line_of(plots[name])
        assert times[[0, -1]] == pytest.approx([2, 3], abs=1e-3)
        assert shown == pytest.approx(expected(9 * (times - 2)) / 2, abs=0.005)
    assert not (folder / "sweep.svg").exists()


@spin
def test_a_long_history_keeps_a_spike_of_one_state(reprise):
    pulse = "t >= 0.5 && t < 0.50001 ? pi/1e-5 : (t >= 0.50001 && t < 0.50002 ? -pi/1e-5 : 0)"
    folder = save(reprise, "spin", spin=0.5, wx=pulse, duration=1, step=1e-5, output_step=1e-5)
    assert (np.load(folder / "projections.npy")[:, 2] < 0).sum() == 1
    times, shown = line_of(plots_in(folder / "projections.svg")["jz"])
    assert (times[shown.argmin()], shown.min()) == pytest.approx((0.5, -0.5), abs=0.005)
    assert (folder / "projections.svg").stat().st_size < 100_000


@spin
def test_a_sweep_shows_some_members_histories_and_every_end(reprise):
    folder = save(reprise, "spin", **RABI, detuning=1, sweep="drive:0:14:15", keep="states")
    projections = np.load(folder / "projections.npy")
    assert_shows(plots_in(folder / "sweep.svg")["jz"], projections[:, -1, 2])
    assert "8 of 15 curves" in words(ElementTree.parse(folder / "projections.svg"))
    assert legend_of(folder / "projections.svg") == [f"drive = {2 * i}" for i in range(8)]
    assert_shows(plots_in(folder / "projections.svg")["jx"], projections[6, :, 0], curve=3)


@spin
@pytest.mark.parametrize(
    ("sweep", "upright"),
    [
        ("drive:1:9:9,detuning:-2:8:12", lambda jz: jz.reshape(9, 12)),
        ("detuning:8:-2:12,drive:9:1:9", lambda jz: jz.reshape(12, 9).T[::-1, ::-1]),
    ],
)
def test_a_sweep_of_two_long_axes_is_a_heat_map(reprise, sweep, upright):
    folder = save(reprise, "spin", **RABI, sweep=sweep)
    plot = plots_in(folder / "sweep.svg")["jz"]
    assert_colours(plot, upright(read_table(folder / "sweep.csv")["jz"]), 0.01)
    assert not (folder / "projections.svg").exists()


@sde
@pytest.mark.parametrize("scan", ["force:0:2:5,noise:0.1:0.3:2", "noise:0.1:0.3:2,force:0:2:5"])
def test_a_current_voltage_curve_is_drawn_for_each_noise(reprise, scan):
    folder = save(reprise, "sde", **PATHS, scan=scan)
    table, plot = read_table(folder / "scan.csv"), plots_in(folder / "scan.svg")["drift"]
    assert legend_of(folder / "scan.svg") == ["noise = 0.1", "noise = 0.3"]
    for curve, noise in enumerate((0.1, 0.3)):
        assert_shows(plot, table["drift"][table["noise"] == noise], curve)
    assert_bars(plot, table["drift_error"][table["noise"] == 0.1])
    assert line_of(plot)[0] == pytest.approx(np.linspace(0, 2, 5), abs=0.01)
    last = np.load(folder / "moments.npy")[-1]
    assert_shows(plots_in(folder / "moments.svg")["variance_v"], last[:, 1, 1], curve=7)


@sde
def test_a_scanned_name_is_not_taken_for_the_result_of_that_name(reprise):
    formula = {"model": "formula", "drift_x": "-drift", "noise_x": 0.1}
    folder = save(reprise, "sde", **PATHS, **formula, scan="drift:1:3:3")
    drifts, shown = line_of(plots_in(folder / "scan.svg")["drift"])
    assert shown == pytest.approx(-drifts, abs=0.05)


@sde
def test_oscillators_show_their_order_in_time(reprise):
    folder = save(reprise, "sde", **PATHS, model="kuramoto")
    assert_shows(plots_in(folder / "order.svg")["order"], read_table(folder / "order.csv")["order"])
    assert not (folder / "scan.svg").exists()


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

"""The live view: its server, and its page in a real browser."""

import http.client
import io
import json
import re
from urllib.parse import urlsplit

import numpy as np
import pytest
from PIL import Image

from support.lensing import maps
from support.programs import BUILD, Program, needs_library

pytestmark = pytest.mark.workload("geodesic")

SCENE = """metric { name = "kerr", spin = 0.9 }
image { width = 48, height = 27 }
disc { outer = variable("<b>edge</b>", 10, 7, 25) }
sphere { orbit = 12, radius = 3 }
frames { count = 2, interval = 30 }
"""


@pytest.fixture
def view(reprise):
    for library in ("lua5.4", "cpp-httplib"):
        needs_library(library)
    (reprise.folder / "scene.lua").write_text(SCENE)
    path = BUILD / "tools" / "view" / "reprise-view"
    return Program(path, reprise.folder, reprise.with_gpu)


@pytest.fixture
def serve(view):
    started = []

    def start(*arguments):
        started.append(view.start("--port=0", *arguments))
        address = started[-1].stdout.readline().strip()
        assert address.startswith("http://127.0.0.1:"), started[-1].stderr.read()
        return address

    yield start
    for process in started:
        process.kill()
        process.communicate()


def get(address, path, **headers):
    connection = http.client.HTTPConnection(urlsplit(address).netloc, timeout=120)
    path = urlsplit(address).path.rstrip("/") + path
    connection.request("GET", path, headers={k.replace("_", "-"): v for k, v in headers.items()})
    response = connection.getresponse()
    response.body = response.read()
    connection.close()
    return response


@pytest.fixture
def page(browser, serve):
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    page.set_default_timeout(120_000)
    errors = []
    page.on("pageerror", errors.append)
    page.goto(serve("scene.lua"))
    page.get_by_text("48 x 27 in").wait_for()
    yield page
    page.close()
    assert errors == []


def pixels(page):
    return page.locator("canvas").evaluate("canvas => canvas.toDataURL()")


def shown(page, text):
    page.locator("#changes", has_text=text).wait_for()
    return pixels(page)


def time_shown(page):
    return float(re.search(r"time=(\S+)", page.inner_text("#changes"))[1])


def expect_change(text):
    text.filter(has_not_text=text.inner_text()).wait_for()


def enter(page, name, value):
    field = page.get_by_role("spinbutton", name=name, exact=True)
    field.fill(str(value))
    field.blur()


def test_controls_change_the_picture_and_reset_restores_it(page):
    seen = [pixels(page)]
    assert "on the CPU" in page.inner_text("#status")
    page.get_by_role("slider", name="spin").press("Home")
    seen.append(shown(page, "spin=-1"))
    enter(page, "<b>edge</b>", 22)
    seen.append(shown(page, "<b>edge</b>=22"))
    page.get_by_label("sky").select_option("grid")
    seen.append(shown(page, "sky=grid"))
    page.get_by_label("disc", exact=True).uncheck()
    seen.append(shown(page, "disc=false"))
    assert len(set(seen)) == len(seen)
    assert page.locator("b").count() == 0
    page.get_by_role("button", name="Reset").click()
    assert shown(page, "nothing") == seen[0]


def test_dragging_scrolling_and_playing(page):
    first = pixels(page)
    page.mouse.move(300, 200)
    page.mouse.down()
    page.mouse.move(380, 280)
    page.mouse.up()
    assert shown(page, "inclination=6") != first
    page.mouse.wheel(0, 100)
    shown(page, "distance=33")
    page.get_by_role("button", name="Play").click()
    early = shown(page, "time=")
    # On a slow machine the first frame may already be late, so count from whichever is shown.
    later = time_shown(page) + 10
    while time_shown(page) < later:
        expect_change(page.locator("#changes"))
    assert pixels(page) != early


def test_each_metric_shows_its_own_parameters(page):
    enter(page, "spin", 0.5)
    shown(page, "spin=0.5")
    page.get_by_label("metric").select_option("reissner-nordstrom")
    shown(page, "metric=reissner-nordstrom")
    assert page.get_by_role("slider", name="charge").is_visible()
    assert not page.get_by_role("slider", name="spin").is_visible()
    page.get_by_label("metric").select_option("kerr-newman")
    shown(page, "metric=kerr-newman")
    enter(page, "charge", 0.9)
    page.get_by_role("alert").get_by_text("naked singularity").wait_for()
    enter(page, "spin", 0.3)
    shown(page, "charge=0.9 spin=0.3")


def test_an_error_is_shown_and_the_view_recovers(page, view):
    enter(page, "distance", 1.2)
    page.get_by_role("alert").get_by_text("outside the horizon").wait_for()
    enter(page, "distance", 20)
    enter(page, "<b>edge</b>", 22)
    shown(page, "edge</b>=22")
    (view.folder / "scene.lua").write_text(SCENE + "error('<i>oops</i>')")
    page.get_by_role("alert").get_by_text("scene.lua:6: <i>oops</i>").wait_for()
    (view.folder / "scene.lua").write_text(SCENE.replace("<b>edge</b>", "rim"))
    page.get_by_role("slider", name="rim").wait_for()
    assert page.inner_text("#changes") == "distance=20"
    assert page.inner_text("#error") == ""


def test_the_page_fits_a_narrow_window(page):
    page.set_viewport_size({"width": 360, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_only_its_own_page_is_served(serve):
    address = serve("scene.lua")
    tunnel = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    assert get(address, "/frame", **tunnel, Sec_Fetch_Site="same-origin").status == 200
    assert get(address, "/", Sec_Fetch_Site="cross-site", Sec_Fetch_Dest="document").status == 200
    for headers in (
        {"Host": "localhost.example"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
        {"Sec_Fetch_Site": "same-site"},
        {"Sec_Fetch_Site": "cross-site", "Sec_Fetch_Dest": "document"},
    ):
        assert get(address, "/frame", **headers).status == 403, headers


def test_it_listens_on_loopback_alone_and_does_not_share_its_port(serve, view):
    port = urlsplit(serve("scene.lua")).port
    with open("/proc/net/tcp") as table:
        listening = [row[1] for row in map(str.split, table) if row[3] == "0A"]
    assert [a for a in listening if a.endswith(f":{port:04X}")] == [f"0100007F:{port:04X}"]
    second = view("scene.lua", f"--port={port}")
    assert (second.status, "choose another with --port" in second.err) == (3, True)


@pytest.mark.parametrize("query", ["scene=other.lua", "panorama=a.png", "width=30000", "fov=wide"])
def test_the_page_names_no_file_and_no_size(serve, query):
    assert get(serve("scene.lua"), f"/frame?{query}").status == 400


def test_the_cpu_draws_at_a_low_resolution(serve):
    frame = get(serve("--set=width=1920", "--set=height=60"), "/frame")
    assert Image.open(io.BytesIO(frame.body)).size == (384, 12)


def test_a_bad_scene_stops_it_at_once(view):
    (view.folder / "scene.lua").write_text("disc { outer = 1 }")
    result = view("scene.lua", "--port=0")
    assert (result.status, "scene.lua:1: disc_outer" in result.err) == (2, True)
    assert view("--require-gpu").status == 3


def assert_records_what_the_harness_checks(view, reprise, impl):
    assert view("scene.lua", "--save=film", "--seed=1").status == 0
    checked = maps(reprise, impl, lua=SCENE, width=48, height=27, accuracy=1e-7)["image"]
    for frame, expected in enumerate(checked):
        got = np.array(Image.open(view.folder / "film" / f"frame_000{frame}.png"))
        assert np.abs(got.astype(int) - expected).max() <= 1


def test_recording(view, reprise):
    assert_records_what_the_harness_checks(view, reprise, "serial-taylor")
    assert view("scene.lua", "--save=film", "--set=frames=1").status == 0
    assert [path.name for path in (view.folder / "film").glob("frame*")] == ["frame_0000.png"]
    assert "ran out of steps" in view("scene.lua", "--save=film", "--set=max_steps=3").err


@pytest.mark.gpu
def test_the_gpu_draws_at_full_size(view, reprise, serve):
    assert_records_what_the_harness_checks(view, reprise, "tuned")
    address = serve("--require-gpu", "--set=width=1920", "--set=height=1080")
    frames = [get(address, f"/frame?{query}") for query in ("", "sky=grid", "charge=0.5", "")]
    assert Image.open(io.BytesIO(frames[0].body)).size == (1920, 1080)
    assert json.loads(frames[0].headers["Reprise-Frame"])["device"] != "CPU"
    assert len({frame.body for frame in frames}) == 3


def test_nothing_is_served_without_the_token(serve):
    address, other = serve("scene.lua"), serve("scene.lua")
    bare = f"http://{urlsplit(address).netloc}"
    assert get(address, "/frame").status == 200
    for guess in [bare, bare + urlsplit(other).path]:
        assert {get(guess, path).status for path in ["/", "/frame", "/controls", "/version"]} == {
            403
        }

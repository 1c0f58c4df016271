"""Input files, saved states, and what --save writes."""

import numpy as np
import pytest
from scipy.integrate import simpson

from support.ports import said

pytestmark = pytest.mark.workload("gpe")

KEYS = {"OPTION": 2, "NATOMS": 300, "AHO": "1.e-6", "AS": "100.", "ADD": 66, "CUTOFF": 3.6}
KEYS |= {"NX": 24, "NY": 22, "NZ": 20, "DX": 0.4, "DY": 0.4, "DZ": 0.36, "DT": 0.005}
KEYS |= {"GAMMA": 1, "NU": 1, "LAMBDA": 1.5, "NSTP": 2, "NPAS": 2, "NRUN": 2}
REAL = {"evolution": "real", "nstp": 0}


def lines_of(keys, form="{} = {}"):
    return "".join(form.format(key, value) + "\n" for key, value in keys.items())


def without(*names):
    return {key: value for key, value in KEYS.items() if key not in names}


CLEAN = lines_of(KEYS)


def run(program, text=CLEAN, **settings):
    (program.folder / "in.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
    flags = ["--once", "--save=out"]
    return program.case("gpe", *flags, impls=["reference"], input="in.txt", **settings)


def mu(result):
    assert result.status == 0, said(result)
    return result.runs["reference"]["observables"]["mu"]["value"]


def close_to(value):
    return pytest.approx(value, rel=1e-12)


def assert_refused(result, *words):
    assert result.status == 2, said(result)
    assert all(word in said(result) for word in words), said(result)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "Output for my cloud, 3 May\n\n" + CLEAN.lower().replace("\n", "\n\n"),
        lines_of(KEYS, "#  Required: yes\n#  G0 = 0.\n   {}={}  # a remark"),
        lines_of(KEYS, "{}\t{}"),
        lines_of(KEYS, "{}: {};"),
        lines_of(KEYS | {"AHO": "1.0D-6", "NX": '"24"', "DEVICE": 0, "POTMEM": 2, "GPAR": "1."}),
    ],
)
def test_a_file_as_people_type_it_gives_the_same_result(reprise, text):
    assert mu(run(reprise, text)) == close_to(mu(run(reprise)))


def test_set_overrides_a_key_and_supplies_a_missing_one(reprise):
    expected = close_to(mu(run(reprise)))
    assert mu(run(reprise, lines_of(without("NZ") | {"AS": 5}), AS=100, nz=20)) == expected


def test_couplings_replace_the_atoms_lengths(reprise):
    plain = run(reprise)
    couplings = {"G0": plain.case["params"]["g0"], "GDD0": plain.case["params"]["gdd0"]}
    assert couplings["GDD0"] == pytest.approx(3 * 300 * 66 * 5.2917720859e-5)
    for keys in (without("NATOMS", "AHO", "AS", "ADD"), KEYS | {"AS": 1}):
        assert mu(run(reprise, lines_of(keys | couplings))) == close_to(mu(plain))
    assert_refused(run(reprise, lines_of(KEYS | couplings), AS=90), "as has no effect beside g0")


def test_a_plane_needs_no_keys_of_the_frozen_axis(reprise):
    text = lines_of(without("NZ", "DZ", "CUTOFF"))
    assert_refused(run(reprise, text), "in.txt lacks NZ, DZ, CUTOFF", "geometry=3d")
    assert run(reprise, text, geometry="xy").case["params"]["d_z"] == pytest.approx(1.5**-0.5)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CLEAN + "LAMDA = 1", ["line 20", "unknown key 'LAMDA'", "did you mean 'LAMBDA'"]),
        ("GPRA 1.5\n" + CLEAN, ["line 1", "unknown key 'GPRA'"]),
        (CLEAN + "\nnx = 24", ["line 21", "NX is repeated", "line 7"]),
        (CLEAN + "the end", ["line 20", "expected KEY = value"]),
        (lines_of(without("AS")), ["lacks AS"]),
        ("", ["lacks OPTION"]),
        (lines_of(KEYS | {"DT": "0,005"}), ["line 13", "decimal point"]),
        (lines_of(KEYS | {"DT": "nan"}), ["line 13", "'dt' must be"]),
        (lines_of(KEYS | {"DT": ""}), ["line 13", "'dt' must be"]),
        (lines_of(KEYS | {"NY": 21}), ["ny must be even"]),
        (lines_of(KEYS | {"NX": 4000, "NY": 4000, "NZ": 4000}), ["of memory"]),
        (lines_of(KEYS | {"NSTP": 0, "NPAS": 0, "NRUN": 0}), ["are all 0"]),
        (lines_of(KEYS | {"NRUN": 10**9, "DYNAOUT": "d"}), ["raise outstpt"]),
        (CLEAN + "OUTPUT = a\nRMSOUT = a.txt", ["output and rmsout both name 'a'"]),
        (CLEAN + "OUTPUT = results/", ["output must name a file"]),
        (CLEAN.encode("utf-16"), ["not text in UTF-8"]),
        pytest.param("#" * 2**21, ["in.txt"], id="huge"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(reprise, text, words):
    assert_refused(run(reprise, text), *words)


def test_each_saved_form_of_a_state_starts_the_same_run(reprise):
    assert_refused(run(reprise, **REAL), "set start")
    run(reprise)
    (reprise.folder / "out" / "reference").rename(reprise.folder / "ground")
    names = ["psi.npy", "density.bin", "density_nrun.npy"]
    first, *others = [mu(run(reprise, **REAL, start=f"ground/{name}")) for name in names]
    assert others == close_to([first] * 2)
    assert "another spacing" in said(run(reprise, **REAL, start="ground/psi.npy", dx=0.36))
    assert_refused(run(reprise, **REAL, start="ground/density.bin", nx=26), "26 x 22 x 20")
    assert_refused(run(reprise, start="out/reference/psi.npy"), "needs evolution=real")


@pytest.mark.parametrize(
    ("value", "cause"), [(0, "cannot be normalised"), (-1, "negative"), (np.nan, "NaN")]
)
def test_a_bad_start_is_refused(reprise, value, cause):
    np.full((24, 22, 20), float(value)).tofile(reprise.folder / "bad.bin")
    assert_refused(run(reprise, **REAL, start="bad.bin"), "bad.bin", cause)


def test_the_files_take_their_names_and_strides_from_the_input(reprise):
    names = {"OUTPUT": "../../t", "RMSOUT": "r.txt", "DYNAOUT": "d", "NPASOUT": "mid"}
    names |= {"NRUNOUT": "end", "OUTSTPX": 2, "OUTSTPT": 2}
    assert run(reprise, lines_of(KEYS | names)).status == 0
    out = reprise.folder / "out" / "reference"
    assert "After NRUN" in (out / "t.txt").read_text()
    assert "rms_z" in (out / "r.txt").read_text()
    assert np.loadtxt(out / "d.txt")[:, 0] == pytest.approx([0.02, 0.04])
    assert (out / "mid.bin").read_bytes() == np.load(out / "density_npas.npy").tobytes()

    density = np.fromfile(out / "end.bin").reshape(24, 22, 20)
    assert density == pytest.approx(np.load(out / "psi.npy") ** 2)
    section = np.loadtxt(out / "end3d_x0z.txt").reshape(12, 20, 3)
    assert section[1, 1, :2] == pytest.approx([-4, -3.24])
    assert section[..., 2] == pytest.approx(density[::2, 11], rel=1e-7)
    column = np.loadtxt(out / "end2d_yz.txt")[:, 2].reshape(22, 20)
    assert column == pytest.approx(simpson(density, dx=0.4, axis=0), rel=1e-7)
    for axis, other, spacing in [("y", 1, 0.36), ("z", 0, 0.4)]:
        line = np.loadtxt(out / f"end1d_{axis}.txt")[:, 1]
        assert line == pytest.approx(simpson(column, dx=spacing, axis=other), rel=2e-7)
    assert (out / "end2d_xy.png").read_bytes().startswith(b"\x89PNG")


def test_a_plane_saves_its_density_and_two_profiles(reprise):
    assert run(reprise, geometry="xz").status == 0
    out = reprise.folder / "out" / "reference"
    density = np.load(out / "density_nrun.npy")
    assert np.loadtxt(out / "density2d_xz.txt")[:, 2] == pytest.approx(density.ravel(), rel=1e-7)
    profile = np.loadtxt(out / "density1d_x.txt")[:, 1]
    assert profile == pytest.approx(simpson(density, dx=0.36), rel=1e-7)
    assert (out / "density1d_z.txt").exists()

"""Specs for programs as they are, with no wrapper, and limits that are measured."""

import json
import shlex
import subprocess
import sys

import numpy as np
import pytest

from support.containers import LIBRARY
from support.ports import assert_caught, assert_passes, port_runs, said
from support.programs import ROOT, needs_library, runs_of

PYTHON = shlex.quote(sys.executable)
HEADER = """import sys, numpy as np
is_port, *arguments = sys.argv[1] == "port", *sys.argv[2:]
load = lambda name: np.load(f"{arguments[-1]}/inputs/{name}.npy")
save = lambda name, value: np.save(f"{arguments[-1]}/outputs/{name}.npy", value)
"""


def check(reprise, source, *flags, arguments="", **spec):
    """Both sides are one script, which knows which it is."""
    (reprise.folder / "code.py").write_text(HEADER + source)
    commands = {side: f"{PYTHON} code.py {side} {arguments}" for side in ("reference", "port")}
    (reprise.folder / "spec.json").write_text(json.dumps(commands | spec))
    return reprise("validate", "--spec=spec.json", "--seed=1", "--once", *flags)


def f32(*shape, **keys):
    return {"dtype": "f32", "shape": shape, **keys}


def test_placeholders_and_standard_output(reprise):
    source = """
assert arguments[1] == "--label=a b; c" and len(arguments) == 2
print("Time:", np.random.rand(), "s")
print(f"n = {arguments[0]}, sum = {1 / 3 + (is_port and int(arguments[0]) > LIMIT):.8f}")
"""
    spec = {
        "sizes": {"n": [3, 70]},
        "parameters": {"label": "a b; c"},
        "outputs": {"log": {"format": "stdout", "constant": True}},
    }
    spec["arguments"] = "{n} --label={label}"
    assert_passes(check(reprise, source.replace("LIMIT", "70"), ignore="^Time", **spec))
    wrong = check(reprise, source.replace("LIMIT", "64"), "--ignore=^Time", **spec)
    assert_caught(wrong, "is 1.33333333, expected 0.33333333", "--ignore=^Time")
    assert "from run to run" not in said(wrong)


def test_an_unknown_placeholder_is_named(reprise):
    result = check(reprise, "", arguments="{m}", sizes={"n": 3}, outputs={"y": {}})
    assert result.status == 2
    assert "{n}" in said(result)


def test_a_program_that_writes_where_it_runs(reprise):
    source = """
assert not arguments
np.arange(6.0).reshape(2, 3).astype("f4").tofile("fort.10")
open("result.csv", "w").write(f"name,value\\nmass,{2.5 + is_port * FAULT}\\n")
"""
    outputs = {"field": f32(2, 3, file="fort.10", order="C"), "table": {"file": "result.csv"}}
    assert_passes(check(reprise, source.replace("FAULT", "0"), run_in="outputs", outputs=outputs))
    wrong = check(reprise, source.replace("FAULT", "1"), run_in="outputs", outputs=outputs)
    assert_caught(wrong, "column 'value'")


def test_shapes_and_ranges_are_expressions(reprise):
    source = """
index = load("index")
assert index.shape == (1500,) and index.min() == 0 and index.max() == 4
save("y", np.zeros((3, 16)))
"""
    inputs = {"index": {"dtype": "i32", "shape": "rows * (columns + 1)", "range": [0, "rows-1"]}}
    outputs = {"y": {"shape": ["rows/2+1", "2^min(4, rows)"]}}
    assert_passes(
        check(reprise, source, sizes={"rows": 5, "columns": 299}, inputs=inputs, outputs=outputs)
    )


@pytest.mark.parametrize(
    ("extent", "message"),
    [
        ("n*", "ends too soon"),
        ("(n", "ends too soon"),
        ("n n", "out of place"),
        ("n/0", "no finite"),
        ("(" * 500, "200"),
    ],
)
def test_a_bad_expression_is_refused(reprise, extent, message):
    result = check(reprise, "", sizes={"n": 3}, outputs={"y": {"shape": [extent]}})
    assert result.status == 2
    assert message in said(result)


@pytest.mark.parametrize("form", ["npy", "raw", "text"])
def test_an_output_of_unknown_length(reprise, form):
    source = """
x = load("x")
kept = x[x > (LIMIT if is_port else 0.9)]
if FORM == "npy":
    save("kept", kept)
else:
    extension, separator = ("bin", "") if FORM == "raw" else ("txt", " ")
    kept.tofile(f"{arguments[-1]}/outputs/kept.{extension}", separator)
""".replace("FORM", repr(form))
    spec = {
        "sizes": {"n": [1, 500]},
        "inputs": {"x": {"shape": "n"}},
        "outputs": {"kept": {"shape": ["?"], "format": form}},
    }
    assert_passes(check(reprise, source.replace("LIMIT", "0.9"), **spec))
    assert_caught(
        check(reprise, source.replace("LIMIT", "0.95"), "--supports=n=500", **spec),
        "should have the shape",
    )


def test_an_output_that_is_empty_in_every_case_is_no_pass(reprise):
    outputs = {"kept": {"shape": ["?"]}}
    result = check(reprise, 'save("kept", np.zeros(0))', sizes={"n": [1, 9]}, outputs=outputs)
    assert (result.status, "nothing was compared" in said(result)) == (4, True)


def test_a_command_makes_the_inputs(reprise):
    (reprise.folder / "make.sh").write_text('seq "$1" > "$2/graph"; seq 2 > "$2/x.txt"')
    source = """
assert load("x").tolist() == [1, 2]
save("y", len(open(f"{arguments[-1]}/inputs/graph").readlines()) - is_port)
"""
    spec = {
        "sizes": {"n": 7},
        "inputs": {"x": {"shape": 2, "format": "text"}},
        "outputs": {"y": {"dtype": "i32"}},
    }
    result = check(reprise, source, "--supports=n=7", make_inputs="sh make.sh {n} {inputs}", **spec)
    assert_caught(result, "y is 6, expected 7")
    refused = check(reprise, source, make_inputs="false", **spec)
    assert refused.status == 2
    assert "make_inputs failed" in said(refused)


@pytest.mark.parametrize(
    ("form", "kind", "read"),
    [
        ("npz", "npz", "np.load(path + '.npz')"),
        ("hdf5", "hdf5", "__import__('h5py').File(path + '.h5')"),
        ("netcdf", "NETCDF4", "__import__('netCDF4').Dataset(path + '.nc')"),
    ],
)
def test_containers_are_formats_of_a_spec(reprise, form, kind, read):
    needs_library(LIBRARY[kind])
    source = f"""
import glob, shutil
path = arguments[-1] + "/inputs/x"
assert np.array_equal({read}["x"][:], load("x"))
if is_port:
    save("y", FACTOR * load("x"))
else:
    given, = (name for name in glob.glob(path + ".*") if not name.endswith("npy"))
    shutil.copy(given, arguments[-1] + "/outputs/all")
"""
    spec = {
        "inputs": {"x": f32(4, 5, format=form)},
        "outputs": {"y": f32(4, 5, format=form, file="all", variable="x")},
    }
    assert_passes(check(reprise, source.replace("FACTOR", "1"), **spec))
    assert_caught(check(reprise, source.replace("FACTOR", "2"), **spec), "factor of 2", "kept in")
    assert (reprise.folder / "reprise-failure-1" / "errors-y.png").exists()


@pytest.mark.parametrize("dtype", ["f16", "bf16"])
def test_small_types(reprise, dtype):
    source = """
x = load("x").astype("f4")
save("y", np.where(load("mask"), x * (FACTOR if is_port else 1), 0).sum(axis=1))
save("any", load("mask").any(axis=1))
"""
    spec = {
        "inputs": {
            "x": {"dtype": dtype, "shape": [30, 400]},
            "mask": {"dtype": "bool", "shape": [30, 400]},
        },
        "outputs": {"y": {"dtype": dtype, "shape": 30}, "any": {"dtype": "bool", "shape": 30}},
    }
    assert_passes(check(reprise, source.replace("FACTOR", "1.001"), **spec))
    assert_caught(check(reprise, source.replace("FACTOR", "1.3"), **spec))


def test_rtol_and_atol_in_a_spec_and_as_options(reprise):
    source = 'save("y", np.array([1e-6, 1.0]) + 1e-4 * is_port)'
    assert_passes(check(reprise, source, outputs={"y": {"shape": 2, "atol": 2e-4}}))
    assert_caught(check(reprise, source, outputs={"y": {"shape": 2, "rtol": 1e-3}}))
    assert_caught(check(reprise, source, "--rtol=1e-3", outputs={"y": {"shape": 2, "atol": 2e-4}}))


def test_nan_in_the_reference_is_a_mask_unless_it_is_most_of_it(reprise):
    source = 'save("y", np.where(np.arange(10) < COUNT, np.nan, 1.5))'
    assert_passes(check(reprise, source.replace("COUNT", "3"), outputs={"y": {"shape": 10}}))
    assert_caught(
        check(reprise, source.replace("COUNT", "3 + is_port"), outputs={"y": {"shape": 10}})
    )
    assert_caught(
        check(reprise, source.replace("COUNT", "8"), outputs={"y": {"shape": 10}}), "fill_value"
    )
    assert_passes(
        check(
            reprise, source.replace("COUNT", "8"), outputs={"y": {"shape": 10, "fill_value": "nan"}}
        )
    )


@pytest.mark.parametrize("k", [512, 8192])
def test_ten_bits_are_not_fp32(reprise, k):
    source = """
a, b = (load(name).astype("VIA" if is_port else "f8") for name in "ab")
save("c", a.astype("f4") @ b.astype("f4") if is_port else a @ b)
"""
    spec = {"inputs": {"a": f32(96, k), "b": f32(k, 96)}, "outputs": {"c": f32(96, 96)}}
    assert_passes(check(reprise, source.replace("VIA", "f4"), **spec))
    assert_caught(check(reprise, source.replace("VIA", "f2"), **spec), "rounded to tf32")
    assert_passes(check(reprise, source.replace("VIA", "f2"), "--precision=tf32", **spec))


def test_a_long_array_does_not_widen_the_limit_of_one_operation(reprise):
    source = 'save("y", np.sqrt(load("x")) * (1 + 5e-5 * is_port))'
    assert_caught(check(reprise, source, inputs={"x": f32(10**6)}, outputs={"y": f32(10**6)}))


def test_accumulated_rounding_is_named(reprise):
    source = 'x = load("x")\nsave("sum", np.cumsum(x)[-1] if is_port else x.sum(dtype="f8"))'
    inputs = {"x": f32(65536, range=[0.01, 0.0100001])}
    result = check(reprise, source, inputs=inputs, outputs={"sum": f32()})
    assert result.status == 4
    assert "accumulated rounding" in said(result)


LOGISTIC = """
x, rate = START, 3.9 + FAULT * is_port
path = []
for _ in range(400):
    x = rate * x - rate * x * x if is_port else rate * x * (1 - x)
    path.append(x)
save("path", path[-KEPT:])
"""


@pytest.mark.parametrize(
    ("start", "keys"),
    [
        ("load('x')", {"inputs": {"x": {}}}),
        ("float(arguments[0])", {"parameters": {"x": 0.3}, "arguments": "{x} {folder}"}),
    ],
)
@pytest.mark.parametrize(("fault", "kept", "status"), [(0, 400, 0), (1e-7, 400, 1), (0, 5, 4)])
def test_a_chaotic_run_is_checked_as_far_as_it_is_predictable(
    reprise, start, keys, fault, kept, status
):
    source = (
        LOGISTIC.replace("START", start).replace("FAULT", str(fault)).replace("KEPT", str(kept))
    )
    result = check(reprise, source, outputs={"path": {"shape": kept}}, **keys)
    assert result.status == status, result.out
    assert "last block" not in said(result)
    assert ("not predictable" in said(result)) == (status != 1)


def test_a_step_that_sets_a_count_excuses_no_missing_step(reprise):
    source = 'save("y", 0.999 ** (int(1 / float(arguments[0])) - is_port))'
    assert_caught(
        check(
            reprise, source, arguments="{dt} {folder}", parameters={"dt": 0.001}, outputs={"y": {}}
        )
    )


def test_zeros_do_not_pass_for_chaos(reprise):
    source = LOGISTIC.replace("START", "load('x')").replace("FAULT", "0")
    source = source.replace("path[-KEPT:]", "path[:-8] + [0] * 8 if is_port else path")
    assert_caught(check(reprise, source, inputs={"x": {}}, outputs={"path": {"shape": 400}}))


def test_a_tie_of_exact_inputs_is_not_excused(reprise):
    np.save(reprise.folder / "x.npy", np.arange(200) % 10 / 2)
    source = 'x = load("x")\nsave("y", x * (x >= 3 if is_port else x > 3))'
    assert_caught(
        check(reprise, source, inputs={"x": {"file": "x.npy"}}, outputs={"y": {"shape": 200}})
    )


def test_a_number_that_counts_no_steps_widens_no_limit(reprise):
    source = 'save("y", load("x") * (1 + 5e-5 * is_port))'
    assert_caught(
        check(
            reprise,
            source,
            parameters={"max_iter": 10**6},
            inputs={"x": f32(99)},
            outputs={"y": f32(99)},
        )
    )


def test_an_output_without_a_type_takes_the_references(reprise):
    source = 'x = load("x")\nsave("y", x * np.float32(1 / 3) if is_port else x / 3)'
    assert_passes(check(reprise, source, inputs={"x": f32(99)}, outputs={"y": {"shape": 99}}))


def test_programs_that_print_nothing_do_not_pass(reprise):
    result = check(
        reprise, 'print("Time", 1 + is_port)', ignore="Time", outputs={"log": {"format": "stdout"}}
    )
    assert result.status == 4
    assert "nothing was compared" in said(result)


@pytest.fixture
def scale(reprise):
    """One loop, as a program and as libraries."""
    for name, flags in {
        "scale": "",
        "scale.so": "-shared",
        "rare.so": "-shared -DONE_IN=300",
    }.items():
        command = ["cc", "-O2", "-fPIC", f"-I{ROOT}/include", *flags.split(), "-o", name]
        subprocess.run([*command, ROOT / "tests/ports/scale.c"], cwd=reprise.folder, check=True)
    array = {"shape": 1000, "format": "raw"}
    (reprise.folder / "spec.json").write_text(
        json.dumps({"inputs": {"x": array}, "outputs": {"y": array}})
    )
    return lambda reference, port, *flags: reprise(
        "validate",
        "--spec=spec.json",
        f"--reference=./{reference}",
        f"--port=./{port}",
        "--no-energy",
        *flags,
    )


def test_a_library_can_be_the_reference(scale):
    result = scale("scale.so", "scale.so")
    assert_passes(result)
    assert port_runs(result)[-1]["speedup"]["over_reference"]["baseline"] == "reference"


def test_a_rare_fault_is_found_and_a_pass_says_what_it_could_miss(scale):
    assert_caught(scale("scale", "rare.so", "--once"), "in call 300 on the same input")
    result = scale("scale", "scale.so", "--once")
    assert port_runs(result)[0]["observables"]["checked_calls"]["value"] >= 1000
    assert "could have been missed" in said(result)


@pytest.mark.parametrize("sides", [("scale", "scale.so"), ("scale.so", "scale")])
def test_a_process_and_a_call_make_no_ratio(reprise, scale, sides):
    result = scale(*sides)
    assert_passes(result)
    port = runs_of(result.report["cases"][-1])["port"]
    assert not any(port["speedup"].values())
    assert "whole process" in port["unmeasured"]["speedup.over_reference"]
    assert "no speedup" in said(result)

    # As release 1.0 stored it.
    ratio = {
        "value": 139.0,
        "low": 139.0,
        "high": 139.0,
        "extrapolated": False,
        "baseline": "reference",
    }
    port["speedup"]["over_reference"] = ratio
    (reprise.folder / "old.json").write_text(json.dumps(result.report))
    for form in ("markdown", "csv", "html"):
        page = reprise("render", "old.json", f"--format={form}").out
        assert "139x" not in page
        assert ",139," not in page


def test_a_program_and_a_library_are_not_compared_in_time(reprise, scale):
    for port in ("scale", "scale.so"):
        assert scale("scale", port, "--seed=1", "-o", f"{port}.json").status == 0
    assert "not timed in one way" in said(reprise("compare", "scale.json", "scale.so.json"))


def test_the_starters_of_a_spec(reprise):
    assert reprise("validate", "--init", "spec", "mine").status == 0
    assert reprise("validate", "--init", "spec", "mine").status == 2
    assert_passes(reprise("validate", "--spec=mine/spec.json", "--once"))

    spec = {"inputs": {"x": f32(3, 4, format="raw")}, "outputs": {"y": f32(3, 4, format="raw")}}
    assert_passes(check(reprise, 'save("y", 2 * load("x"))', **spec))
    assert reprise("validate", "--spec=spec.json", "--init", "python", "new").status == 0
    command = ["validate", "--spec=spec.json", f"--port={PYTHON} new/port.py", "--once"]
    assert_caught(reprise(*command), "all zeros")
    port = reprise.folder / "new" / "port.py"
    port.write_text(
        port.read_text().replace('np.zeros(params.get("shape.y", 0))', '2 * inputs["x"]')
    )
    assert_passes(reprise(*command))

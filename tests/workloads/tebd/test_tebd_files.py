"""Lists, files and saved folders on the command line. tests/python has the exact answers."""

import numpy as np
import pytest

from support.defaults import SIDES
from support.programs import failed_checks, read_table

pytestmark = pytest.mark.workload("tebd")
FIELDS = [0.5, -1, 0.25, 2, 1.5, 0, 1]
LISTED = ",".join(map(str, FIELDS))
QUENCH = {"model": "ising", "evolution": "real", "dt": 0.05, "steps": 10}


def run(program, *flags, impl="reference", **settings):
    result = program.case("tebd", "--once", *flags, impls=[impl], **settings)
    assert result.status == 0, result.out + result.err
    return result


def entropy_of(result, impl="reference"):
    return result.runs[impl]["observables"]["entropy"]["value"]


def test_a_list_an_array_and_a_text_file_give_the_same_run(reprise):
    np.save(reprise.folder / "g.npy", np.float32(FIELDS))
    (reprise.folder / "row.csv").write_text(LISTED)
    (reprise.folder / "column.txt").write_text("g\r\n" + LISTED.replace(",", "\r\n"))
    runs = [run(reprise, g=g, **QUENCH) for g in (LISTED, "g.npy")]
    runs += [run(reprise, g=g, sites=7, **QUENCH) for g in ("row.csv", "column.txt")]
    assert len({result.case["input_hash"] for result in runs}) == 1
    assert runs[0].case["params"]["sites"] == 7
    assert "exact entropy" in [check["name"] for check in runs[0].runs["reference"]["checks"]]


@pytest.mark.parametrize("impl", [*SIDES, pytest.param("fused", marks=pytest.mark.gpu)])
def test_a_saved_run_goes_on_as_if_unbroken(reprise, impl):
    both = QUENCH | {"g": LISTED, "correlations": "ZZ,S+S-", "impl": impl}
    run(reprise, "--save=whole", **both | {"steps": 20})
    run(reprise, "--save=first", **both)
    for start in ("first/", f"first/{impl}", f"first/{impl}/tensors.npy"):
        run(reprise, "--save=second", start=start, **both)
        for name in ("correlation_zz.npy", "connected_spsm.npy"):
            whole, second = (
                np.load(reprise.folder / at / impl / name) for at in ("whole", "second")
            )
            assert abs(whole[0, 2, 4]) > 1e-4
            np.testing.assert_allclose(second, whole, atol=1e-9)


@pytest.mark.parametrize("impl", SIDES)
def test_a_square_starts_from_its_saved_folder(reprise, impl):
    run(reprise, "--save=first", lattice="square", lx=2, ly=3, chi=2, steps=5, impl=impl)
    run(reprise, "--save=second", start="first/", chi=3, steps=5, impl=impl)
    first, second = (
        read_table(reprise.folder / at / impl / "history.csv") for at in ("first", "second")
    )
    assert second["energy"][0] == pytest.approx(first["energy"][-1], abs=1e-12)


def test_a_start_is_kept_from_its_own_save_and_outlasts_a_checkpoint(reprise):
    run(reprise, "--save=first", g=LISTED, **QUENCH)
    settings = QUENCH | {"start": "first/reference", "hz": LISTED}
    refused = reprise.case("tebd", "--once", "--save=first", **settings)
    assert (refused.status, "save to another folder" in refused.err) == (2, True)
    reprise.case(
        "tebd", "--once", "--checkpoint=kept", "--stop-at=4", impls=["reference"], **settings
    )
    resumed = reprise("resume", "kept")
    assert "resumed at step 4" in resumed.out
    assert entropy_of(resumed) == entropy_of(run(reprise, **settings))


@pytest.mark.parametrize("jz", ["0,5", "spoilt.txt"])
def test_text_that_may_be_misread_does_not_set_the_length(reprise, jz):
    (reprise.folder / "spoilt.txt").write_text("one\n2\n3\n")
    result = reprise.case("tebd", jz=jz)
    assert (result.status, "reads as 2 values, so set sites=3" in result.err) == (2, True)


@pytest.mark.parametrize("first", ["1.o", "l.o", "l", ".o", "'1", "~1", "about 1", "1.0 x"])
@pytest.mark.parametrize("rest", ["2\n", "2\n3\n"])
def test_a_mistyped_first_number_is_no_heading(reprise, first, rest):
    (reprise.folder / "jz.txt").write_text(f"jz\n{first}\n{rest}")
    result = reprise.case("tebd", jz="jz.txt", sites=3)
    assert (result.status, f"jz.txt, line 2: '{first}'" in result.err) == (2, True)


@pytest.mark.parametrize("heading", ["jz", "J1", "# run 1", "Couplings of sample 7"])
def test_a_heading_above_the_terms_is_skipped(reprise, heading):
    (reprise.folder / "jz.txt").write_text(f"{heading}\n2\n3\n")
    from_file, listed = (run(reprise, jz=jz, sites=3, steps=2) for jz in ("jz.txt", "2,3"))
    assert entropy_of(from_file) == entropy_of(listed)


@pytest.mark.parametrize(("jz", "status"), [(2, 4), (10, 1)])
def test_a_port_states_its_couplings_as_a_range(reprise, jz, status):
    case = "--set=sites=2", "--set=steps=1", f"--set=jz={jz}"
    assert (
        reprise("validate", "tebd", "--port=false", "--supports=jz=5..20", *case).status == status
    )


def test_a_folder_with_no_state_is_named(reprise):
    (reprise.folder / "empty").mkdir()
    result = reprise.case("tebd", start="empty/")
    assert (result.status, "has no tensors.npy" in result.err) == (2, True)


def test_correlations_are_compared_with_the_references(planted):
    settings = QUENCH | {"g": LISTED, "correlations": "XX"}
    runs = planted.case("tebd", "--once", impls=["other-gauge", "fp32-tensors"], **settings).runs
    assert runs["other-gauge"]["status"] == "pass"
    assert "connected_xx" in failed_checks(runs["fp32-tensors"])

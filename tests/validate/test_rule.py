"""The rule of agreement, on arrays that already exist."""

import subprocess
import sys

import numpy as np
import pytest

from support.ports import compare, said
from support.programs import REPRISE, ROOT

RANDOM = np.random.default_rng(1)
SEA = 280 + 20 * RANDOM.random((20, 20))
GAUSSIAN = np.exp(-(np.linspace(-12, 12, 256) ** 2))


@pytest.fixture
def judge(reprise, folders):
    def verdict(got, expected, *flags):
        np.save(folders[0] / "x.npy", expected)
        np.save(folders[1] / "x.npy", got)
        return compare(reprise, *flags)

    return verdict


def changed(array, index, value):
    copy = array.copy()
    copy[index] = value
    return copy


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize(
    "fill", [9.96921e36, 1e20, -1e34, -9.99e33, -9.99e8, -9999, 1e7, 1.267e30, np.nan]
)
def test_a_fill_value_must_match_and_sets_no_scale(judge, fill, dtype):
    sea = changed(SEA, np.s_[0, :3], fill).astype(dtype)
    assert (
        judge(np.nextafter(sea, 0, where=sea == SEA.astype(dtype), out=sea.copy()), sea).status == 0
    )
    assert judge(changed(sea, np.s_[1:], 0), sea).status == 1
    assert judge(changed(sea, (5, 5), sea[5, 5] + 0.1), sea).status == 1
    assert judge(changed(sea, (0, 0), 290), sea).status == 1
    assert judge(changed(sea, (5, 5), fill), sea).status == 1


def test_a_lone_peak_that_may_be_a_marker_decides_nothing(judge):
    sea = changed(SEA, (0, 0), 1.234e11).astype("f4")
    result = judge(changed(sea, np.s_[1:], 0), sea)
    assert result.status == 4
    assert "--atol" in said(result)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("transposed", [False, True])
def test_each_quantity_of_an_array_has_its_own_scale(judge, dtype, transposed):
    probe = np.column_stack([2.6e19 * (1 + SEA[0] / 1e3), SEA[1]]).astype(dtype)
    right, wrong = np.nextafter(probe, 0), changed(probe, (3, 1), -9000)
    arrange = (lambda table: table.T.copy()) if transposed else np.asarray
    assert judge(arrange(right), arrange(probe)).status == 0
    assert judge(arrange(wrong), arrange(probe)).status == 1


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "c16"])
@pytest.mark.parametrize("size", [1e-20, 1, 1e20])
def test_the_tails_of_a_gaussian_may_be_noise(judge, dtype, size):
    exact = (size * GAUSSIAN).astype(dtype)
    there_and_back = np.fft.ifft(np.fft.fft(exact))
    got = (there_and_back if "c" in dtype else there_and_back.real).astype(dtype)
    assert judge(got, exact).status == 0
    assert judge(-got, exact).status == 1


def test_the_spectrum_of_a_constant_may_be_noise_beside_its_peak(judge):
    assert judge(np.fft.fft(np.ones(999)), changed(np.zeros(999, complex), 0, 999)).status == 0


def test_one_peak_does_not_make_its_row_another_quantity(judge):
    noise = 1e-10 * RANDOM.random((2, 32, 32))
    assert judge(*changed(noise, np.s_[:, 0, 0], 1234567.8)).status == 0


def test_flushed_elements_fail(judge):
    weights = np.exp(4 * RANDOM.standard_normal(4096))
    softmax = (weights / weights.sum()).astype("f4")
    result = judge(changed(softmax, softmax < 1e-5, 0), softmax)
    assert result.status == 1
    assert "flushed" in said(result)


def test_a_quantity_along_any_short_axis_has_its_own_scale(judge):
    state = (1 + RANDOM.random((20, 15, 8, 30))).astype("f4") * np.float32(1e5)
    state[:, 1] *= 1e-7
    assert judge(np.nextafter(state, 0), state).status == 0
    assert judge(changed(state, np.s_[:, 1], 0), state).status == 1


def test_small_errors_that_all_go_one_way_are_no_pass(judge):
    spectrum = (np.arange(1, 2049.0) ** -3).astype("f4")
    assert judge(np.where(spectrum < 1e-6, 2 * spectrum, spectrum), spectrum).status == 4
    chances = changed(np.full(1000, 5e-4, "f2"), 0, 0.5)
    assert judge(changed(chances, np.s_[1:], 0), chances).status == 4


def test_the_option_that_is_named_decides(judge):
    result = judge(GAUSSIAN + 1e-13 * RANDOM.standard_normal(256), GAUSSIAN)
    assert result.status == 4
    words = said(result).replace(";", "").split()
    options = words[words.index("--rtol") :][:4]
    assert judge(GAUSSIAN + 1e-13, GAUSSIAN, *options).status == 0
    assert judge(GAUSSIAN + 1e-13, GAUSSIAN, *options[:2]).status == 1


@pytest.mark.parametrize("seed", range(10))
def test_rtol_and_atol_are_numpys(judge, seed):
    random = np.random.default_rng(seed)
    expected = random.standard_normal(3) * 10.0 ** random.integers(-3, 3, 3)
    got = expected + (1e-3 + 1e-2 * abs(expected)) * random.uniform(-1.3, 1.3, 3)
    is_close = np.allclose(got, expected, 1e-2, 1e-3)
    assert judge(got, expected, "--rtol=1e-2", "--atol=1e-3").status == (0 if is_close else 1)


def test_tolerance_is_relative_to_each_scale(judge):
    probe = np.column_stack([2.6e19 * SEA[0], SEA[1]])
    assert judge(probe * 1.0009, probe, "--tolerance=1e-3").status == 0
    assert judge(probe * [1, 1.01], probe, "--tolerance=1e-3").status == 1


@pytest.mark.parametrize(("precision", "bits"), [("tf32", 11), ("f16", 11), ("bf16", 8)])
def test_a_declared_precision_sets_the_limit(judge, precision, bits):
    rounded = (SEA * (1 + 2.0**-bits * RANDOM.uniform(-1, 1, SEA.shape))).astype("f4")
    assert judge(rounded, SEA.astype("f4")).status == 1
    assert judge(rounded, SEA.astype("f4"), f"--precision={precision}").status == 0
    assert judge(rounded * 1.2, SEA.astype("f4"), f"--precision={precision}").status == 1


def test_masks_and_long_integers_must_match(judge):
    assert judge(SEA > 290, SEA > 290, "--atol=1").status == 0
    assert judge(SEA > 290, SEA > 291, "--atol=1").status == 1
    assert judge(np.array([2**63 + 1], "u8"), np.array([2**63], "u8")).status == 1
    assert judge(np.array([2.0**60]), np.array([2**60 + 1])).status == 1


def test_errors_that_grow_by_fits_are_not_blamed_on_a_block(judge):
    sys.path.append(str(ROOT / "scripts"))
    from judged_ports import lorenz

    start = np.array([1.0, 2.0, 20.0])
    result = judge(lorenz("expanded", start), lorenz("reference", start))
    assert result.status == 4
    assert "grow" in said(result)
    assert "last block" not in said(result)
    assert judge(lorenz("wrong-constant", start), lorenz("reference", start)).status == 1


def test_an_array_of_several_blocks_is_judged_and_explained(judge):
    field = RANDOM.random((2100, 2100), "f4")
    assert "within [2099, 2098]" in said(judge(changed(field, (2099, 2098), 2), field))
    assert "is transposed" in said(judge(field.T.copy(), field))
    assert judge(np.asfortranarray(field), field).status == 0


def test_the_study_passes_no_wrong_port_and_fails_no_honest_one():
    """Of two of its problems."""
    command = [sys.executable, ROOT / "scripts/measure_judge.py", "solve", "lorenz"]
    table = subprocess.check_output([*command, f"--program={REPRISE}", "--seeds=1"], text=True)
    assert "| `validate --spec` | 5 | 0 | 0 | 8 | 0 | 0 |" in table

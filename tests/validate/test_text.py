"""Tables and logs, compared as text."""

import pytest

from support.ports import compare, said

PROBE = "station,density,temperature\nnorth,2.6e19,300.12345\nsouth,2.7e19,310.51234\n"
LOG = """*** OUTPUT ***
nx = 100, steps = 2000
step 1 mass 1.234567e+03 energy -5.43210
step 2 mass 1.234568e+03 energy -5.43219
Elapsed: 1.25 s
converged
"""


@pytest.fixture
def judge(reprise, folders):
    def verdict(got, expected, *flags):
        (folders[0] / "out.txt").write_bytes(expected.encode())
        (folders[1] / "out.txt").write_bytes(got.encode())
        return compare(reprise, *flags)

    return verdict


@pytest.mark.parametrize(
    "text",
    [
        PROBE.replace("300.12345", "300.12346"),
        "temperature,station,density\n300.12345,north,2.6e19\n310.51234,south,2.7e19\n",
        "\ufeffRun 7;;\r\nSTATION;Density;Temperature\r\n;;\r\n"
        + "north;2,6E+19;300,12345\r\nsouth;2,7E+19;310,51234\r\n",
        PROBE.replace(",", "\t"),
        PROBE.replace(",", "   "),
        PROBE.replace("north", '"north"'),
        "# made on a GPU\n" + PROBE,
    ],
)
def test_a_table_agrees_however_it_was_saved(judge, text):
    assert judge(text, PROBE).status == 0


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("310.51234", "-9000", "column 'temperature', line 3, is -9000"),
        ("310.51234", "", "is '', expected '310.51234'"),
        ("310.51234", "NA", "is 'NA'"),
        ("south", "east", "is 'east', expected 'south'"),
        ("density,temperature", "temperature,density", "column 'temperature'"),
        ("temperature", "heat", "has no column 'temperature'"),
        ("south,2.7e19,310.51234\n", "", "has 1 rows, expected 2"),
    ],
)
def test_a_wrong_cell_is_named(judge, old, new, message):
    result = judge(PROBE.replace(old, new), PROBE)
    assert result.status == 1
    assert message in said(result)


def test_missing_cells_match_each_other_and_hide_no_row(judge):
    table = "a,b,c,d\n1,,,5\n2,3.5,NA,6\n"
    assert judge(table.replace("NA", "").replace(",,,", ",NaN,NA,"), table).status == 0
    assert judge(table.replace(",5", ",99"), table).status == 1


@pytest.mark.parametrize("number", [2**53, 1234567890123456788, 10**30])
def test_integers_of_any_length_must_match(judge, number):
    assert judge(f"{number}\n", f"{number}\n").status == 0
    assert judge(f"{number + 1}\n", f"{number}\n").status == 1
    assert judge(f"checksum {number + 1}\n", f"checksum {number}\n").status == 1


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ("1.234567e+03", "1.234566E+03", 0),
        ("-5.43210", "-5.43211", 0),
        ("\n", "  \r\n\r\n", 0),
        ("nx = 100", "nx=100", 0),
        ("1.234567e+03", "1.234569e+03", 4),
        ("1.234567e+03", "1.244567e+03", 1),
        ("-5.43210", "5.43210", 1),
        ("-5.43210", "NaN", 1),
        ("-5.43210", "********", 1),
        ("2000", "2001", 1),
        ("converged", "diverged", 1),
        ("converged\n", "", 1),
        ("converged\n", "converged\nerror\n", 1),
        ("1.25 s", "0.03 s", 1),
    ],
)
def test_a_log_has_the_same_words_and_its_printed_digits(judge, old, new, status):
    assert judge(LOG.replace(old, new), LOG).status == status


def test_lines_and_columns_can_be_ignored(judge):
    assert judge(LOG.replace("1.25 s", "30 ms"), LOG, r"--ignore=^Elapsed: \d").status == 0
    assert judge(LOG.replace("2000", "1"), LOG, "--ignore=^Elapsed").status == 1
    table = "step,seconds,mass\n1,0.5,7.25\n"
    assert judge("mass,step,seconds\n7.25,1,0.1\n", table, "--ignore=seconds").status == 0
    assert judge("mass,step,seconds\n7.5,1,0.1\n", table, "--ignore=seconds").status == 1
    assert judge(LOG, LOG, "--ignore=.").status == 4
    assert judge(LOG, LOG, "--ignore=(").status == 2


def test_numbers_may_wrap_anywhere(judge):
    assert judge("values\n1.5 2.5\n3.5\nend\n", "values\n1.5\n2.5 3.5\nend\n").status == 0
    assert judge("values\n1.5 2.5\nend\n", "values\n1.5\n2.5 3.5\nend\n").status == 1


def test_a_result_that_is_zero_but_for_rounding_is_left_open(judge):
    logs = "d_mass: 3.906e-16\n", "d_mass: -1.953e-16\n"
    assert judge(*logs).status == 4
    assert judge(*logs, "--atol=1e-13").status == 0
    assert judge("d_mass: 3.906e-09\n", logs[1]).status == 1


def test_fewer_digits_from_the_port_are_no_pass(judge):
    result = judge("x = 0.333333\n", "x = 0.333333333333333\n")
    assert result.status == 4
    assert "fewer printed digits" in said(result)


def test_a_short_format_is_known_by_its_many_numbers(judge):
    column = [f"{0.1371 * i:.4f}\n" for i in range(1, 20)]
    assert judge("".join(["0.1372\n", *column[1:]]), "".join(column)).status == 0
    shifted = [f"{0.1371 * i + 1e-4:.4f}\n" for i in range(1, 20)]
    assert judge("".join(shifted), "".join(column)).status == 4


def test_each_named_row_is_a_quantity(judge):
    table = "name,value\npressure,101325.25\nviscosity,1.8125e-05\nsteps,100\n"
    assert judge(table.replace("e-05", "e-02"), table, "--precision=f32").status == 1
    assert judge(table.replace(",100", ",101"), table, "--precision=f16").status == 1


@pytest.mark.parametrize("line", ["ERROR: diverged at step 7", "iterations = 120"])
def test_a_verdict_above_a_table_is_no_title(judge, line):
    assert judge(f"{line}\n{PROBE}", PROBE).status == 4
    assert judge(PROBE, f"{line}\n{PROBE}").status == 4


def test_ragged_rows_do_not_wrap(judge):
    assert judge("1 2\n3 4 5\n6\n", "1\n2 3 4\n5 6\n").status == 4


def test_json_may_have_its_keys_in_any_order(reprise, folders):
    (folders[0] / "out.json").write_text('{"mass": 1.5, "steps": [1, 2]}')
    for mass, status in ((1.5, 0), (1.6, 1)):
        (folders[1] / "out.json").write_text(f'{{\n  "steps": [1,2],\n  "mass": {mass}\n}}')
        assert compare(reprise).status == status


@pytest.mark.parametrize("end", ["\r", "\r\n", "\n\r"])
def test_any_line_end_will_do(judge, end):
    assert judge(LOG.replace("\n", end, 3), LOG).status == 0

"""The ports in tests/ports, and what reprise says of them."""

import shlex
import shutil
import sys

from support.programs import BUILD, ROOT, missing_tool, runs_of

BUILT = BUILD / "tests" / "ports"
# What reduce's Python starter answers, and what makes it right.
PYTHON_ZEROS = 'np.zeros(params.get("shape.sum", 0))'
PYTHON_SUM = 'inputs["values"].sum()'


def script(name, *arguments):
    return shlex.join([sys.executable, str(ROOT / "tests" / "ports" / f"{name}.py"), *arguments])


def ising(*arguments):
    return shlex.join([str(BUILT / "ising"), *arguments])


def validate(program, workload, port, *flags, **settings):
    sets = [f"--set={key}={value}" for key, value in settings.items()]
    return program("validate", workload, "--port", port, "--seed=1", *sets, *flags)


def compare(program, *flags):
    return program("validate", "--expected=old", "--got=new", *flags)


def port_runs(result):
    return [runs_of(case)["port"] for case in result.report["cases"]]


def said(result):
    """The output, without its line breaks."""
    return " ".join((result.out + result.err).split())


def assert_caught(result, *reasons):
    assert result.status == 1, result.out + result.err
    for reason in reasons:
        assert reason in said(result), result.out + result.err


def assert_passes(result):
    assert result.status == 0, result.out + result.err
    assert "pass" in [run["status"] for run in port_runs(result)]


def require(*tools):
    for tool in tools:
        if not shutil.which(tool):
            missing_tool(tool)

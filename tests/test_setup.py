"""What the scripts install and go without, and what a build by pip says is missing."""

import os
import shutil
import subprocess
import time

import pytest

from support.programs import ROOT


@pytest.mark.parametrize(
    ("driver", "environment", "status", "says"),
    [
        ("580.65.06", {}, 0, ""),
        ("570.1", {}, 1, "needs driver 580"),
        ("NVIDIA-SMI has failed", {}, 1, ""),
        (None, {}, 1, ""),
        (None, {"REPRISE_FETCH_CUDA": "yes"}, 0, ""),
        ("580.65.06", {"REPRISE_FETCH_CUDA": "no"}, 1, ""),
        ("580.65.06", {"REPRISE_FETCH_CUDA": "0"}, 3, "must be yes or no"),
        ("580.65.06", {"REPRISE_MESON_OPTIONS": "-Dcuda=disabled"}, 1, ""),
    ],
)
def test_a_toolkit_is_fetched_only_for_a_driver_that_runs_it(
    tmp_path, driver, environment, status, says
):
    if driver:
        (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\necho {driver}\n")
        (tmp_path / "nvidia-smi").chmod(0o755)
    script = 'source "$0" && PATH=$1 && wants_toolkit'
    command = [shutil.which("bash"), "-c", script, ROOT / "scripts" / "setup.sh", tmp_path]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert (done.returncode, says in done.stderr) == (status, True)


# Each finds the folder of its machine in $HOME. A library is absent while it has a file in absent/.
MOCKS = {
    "pkg-config": '[ ! -e "$HOME/absent/$1" ]',
    "python3": 'case $2 in *nanobind*) [ ! -e "$HOME/absent/nanobind" ] ;; esac',
    "meson": "echo 1.12.0",
    "c++": "read -r source",
    "ninja": ":",
    "id": "echo 0",
    "nvidia-smi": "exit 9",
    "apt-get": """echo "apt-get $*" >>"$HOME/calls"
if [ -e "$HOME/offline" ]; then
  for n in 1 2 3 4 5 6; do echo "Err:$n a mirror"; echo "W: Failed to fetch $n" >&2; done
  case $* in *update) exit 0 ;; esac
  echo "E: Unable to fetch some archives" >&2; exit 100
fi
case $* in
  *update) echo "Hit:1 a mirror" ;;
  *libxrl-dev*) echo "E: Unable to locate package libxrl-dev" >&2; exit 100 ;;
  *libtiff-dev*) echo Unpacking; rm "$HOME/absent/libtiff-4" ;;
  *libfftw3-dev*) rm "$HOME/absent/fftw3" ;;
esac""",
    "pip": """echo "pip $*" >>"$HOME/calls"
if [ -e "$HOME/offline" ]; then
  echo "WARNING: Retrying (Retry(total=0)) after connection broken by 'NewConnectionError'" >&2
  echo "ERROR: No matching distribution found" >&2; exit 1
fi
case $* in
  *nanobind*) rm "$HOME/absent/nanobind" ;;
  *) echo "ERROR: No space left on device" >&2; exit 1 ;;
esac""",
}
TOOLS = [
    "dirname",
    "env",
    "find",
    "grep",
    "mkdir",
    "readlink",
    "rm",
    "sort",
    "tail",
    "true",
    "uname",
]
RETRY = "this is tried again in a day, or once .tools/without is removed"


class Machine:
    """A checkout with nothing but the set-up, and a PATH with mocks and a few plain tools."""

    def __init__(self, folder, *absent, offline=False):
        self.folder, self.programs = folder, folder / ".tools/bin"
        for name in ("scripts", "absent", self.programs):
            (folder / name).mkdir(parents=True)
        shutil.copy(ROOT / "scripts/setup.sh", folder / "scripts")
        for tool in TOOLS:
            (self.programs / tool).symlink_to(shutil.which(tool))
        for name, script in MOCKS.items():
            self.mock(name, script)
        for name in absent:
            (folder / "absent" / name).touch()
        if offline:
            (folder / "offline").touch()

    def mock(self, name, script):
        (self.programs / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.programs / name).chmod(0o755)

    def start(self, status=0, **environment):
        """The lines that it said, and the calls of apt-get and pip."""
        (self.folder / "calls").write_text("")
        # libclang's header is probed by its path, with the builtin.
        script = 'set -euo pipefail; test() { :; }; source "$0"; ensure_build_tools'
        home = str(self.folder)
        done = subprocess.run(
            [shutil.which("bash"), "-c", script, self.folder / "scripts/setup.sh"],
            env={"PATH": str(self.programs), "HOME": home, "CUDA_HOME": home} | environment,
            capture_output=True,
            text=True,
            check=False,
        )
        assert (done.returncode, done.stdout) == (status, ""), done.stderr
        said = [line.removeprefix("reprise: ") for line in done.stderr.splitlines()]
        return said, (self.folder / "calls").read_text().splitlines()


def test_a_machine_that_has_everything_is_asked_for_nothing(tmp_path):
    assert Machine(tmp_path, offline=True).start() == ([], [])


def test_offline_it_says_once_what_it_goes_without(tmp_path):
    machine = Machine(tmp_path, "libtiff-4", "clp", "fftw3", "nanobind", offline=True)
    machine.mock("nvidia-smi", "echo 580.65.06")
    said, calls = machine.start()
    assert said == [
        "installing libtiff-dev",
        "apt-get reaches no server",
        "installing nanobind>=3.1,<4 into .tools",
        "pip reaches no server",
        "going on without TIFF files; the cost command; FFTW as a baseline for gpe; "
        "the Python package; the CUDA toolkit",
        "Debian's packages for them are libtiff-dev coinor-libclp-dev libfftw3-dev",
        RETRY,
    ]
    assert [call.split()[0] for call in calls] == ["apt-get", "apt-get", "pip"]
    assert machine.start() == ([], [])


@pytest.mark.parametrize("occasion", ["a day later", "asked"])
def test_it_tries_again(tmp_path, occasion):
    machine = Machine(tmp_path, "libtiff-4", "nanobind", offline=True)
    machine.start()
    (tmp_path / "offline").unlink()
    assert machine.start() == ([], [])
    for note in (tmp_path / ".tools/without").iterdir():
        if occasion == "asked":
            note.unlink()
        else:
            os.utime(note, (time.time() - 25 * 3600,) * 2)
    assert machine.start()[0] == [
        "installing libtiff-dev",
        "installing nanobind>=3.1,<4 into .tools",
    ]
    assert not [*(tmp_path / "absent").iterdir(), *(tmp_path / ".tools/without").iterdir()]


def test_a_package_that_the_system_lacks_costs_no_other(tmp_path):
    machine = Machine(tmp_path, "libxrl", "fftw3")
    said, calls = machine.start()
    assert said[1:4] == [
        "apt-get failed: E: Unable to locate package libxrl-dev",
        "installing libfftw3-dev",
        "going on without xraylib's materials",
    ]
    assert [call.split()[-1] for call in calls] == ["update", "libxrl-dev", "libfftw3-dev"]
    assert machine.start() == ([], [])
    (tmp_path / "absent/libtiff-4").touch()
    assert machine.start()[0] == ["installing libtiff-dev"]


@pytest.mark.parametrize("sudo", [None, 'echo "sudo $*" >>"$HOME/calls"; echo no >&2; exit 1'])
def test_a_user_without_root_is_told_once(tmp_path, sudo):
    machine = Machine(tmp_path, "libtiff-4", "clp")
    machine.mock("id", "echo 1000")
    if sudo:
        machine.mock("sudo", sudo)
    said, calls = machine.start()
    assert said[1:3] == [
        "apt-get needs root, and sudo is missing or refuses",
        "going on without TIFF files; the cost command",
    ]
    assert len(calls) == bool(sudo)
    assert machine.start() == ([], [])


def test_a_user_with_sudo_gets_the_packages(tmp_path):
    machine = Machine(tmp_path, "libtiff-4")
    machine.mock("id", "echo 1000")
    machine.mock("sudo", 'echo sudo >>"$HOME/calls"; exec "$@"')
    said, calls = machine.start()
    assert (said, calls[-2]) == (["installing libtiff-dev"], "sudo")
    assert not (tmp_path / "absent/libtiff-4").exists()


def test_a_system_without_apt_is_told_once(tmp_path):
    machine = Machine(tmp_path, "libtiff-4", "clp")
    (machine.programs / "apt-get").unlink()
    assert sum("no apt-get" in line for line in machine.start()[0]) == 1
    assert machine.start() == ([], [])


@pytest.mark.parametrize(
    ("driver", "says"),
    [("580.1", "pip failed: ERROR: No space left on device"), ("570.1", "this one is 570")],
)
def test_a_toolkit_that_cannot_be_had_is_given_up_until_it_is_asked_for(tmp_path, driver, says):
    machine = Machine(tmp_path)
    machine.mock("nvidia-smi", f"echo {driver}")
    said, _ = machine.start()
    assert said[-3].endswith(says)
    assert said[-2:] == ["going on without the CUDA toolkit", RETRY]
    assert machine.start() == ([], [])
    assert "cuda-toolkit" in machine.start(REPRISE_FETCH_CUDA="yes")[1][0]


def test_what_the_build_needs_is_tried_at_every_start(tmp_path):
    machine = Machine(tmp_path, "fmt", offline=True)
    for _ in range(2):
        assert machine.start(status=3)[0] == [
            "installing libfmt-dev",
            "apt-get reaches no server",
            "cannot install the packages named above",
        ]


def refusal_of_a_wheel(folder, environment, *options):
    command = [shutil.which("meson"), "setup", folder / "build", ROOT, "-Dwheel=true", *options]
    done = subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, check=False
    )
    assert done.returncode == 1
    return done.stdout.partition("ERROR: ")[2]


def test_one_error_names_every_missing_library(tmp_path):
    hiding = tmp_path / "pkg-config"
    hiding.write_text(
        "#!/bin/sh\ncase $1 in fftw3 | fmt | libpng) exit 1 ;; esac\n"
        f'exec {shutil.which("pkg-config")} "$@"\n'
    )
    hiding.chmod(0o755)
    path = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    said = refusal_of_a_wheel(tmp_path, path, "-Dworkloads=gpe")
    assert "sudo apt-get install libfmt-dev libpng-dev\n" in said


def test_a_toolkit_that_is_not_on_the_path_is_not_passed_over(tmp_path):
    folders = [one for one in os.get_exec_path() if not shutil.which("nvcc", path=one)]
    if not shutil.which("c++", path=":".join(folders)):
        pytest.skip("nvcc lies beside the C++ compiler")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/nvcc").touch(0o755)
    said = refusal_of_a_wheel(tmp_path, {"PATH": ":".join(folders), "CUDA_HOME": str(tmp_path)})
    assert f"export PATH=$PATH:{tmp_path}/bin\n" in said

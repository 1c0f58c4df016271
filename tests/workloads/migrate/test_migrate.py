"""The workload's modes, and the moves of a real job."""

import hashlib
import json
import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from support.ports import assert_caught, assert_passes, validate
from support.programs import failed_checks, oracles

pytestmark = pytest.mark.workload("migrate")

each_design = pytest.mark.parametrize(
    "impl", ["reference", pytest.param("tuned", marks=pytest.mark.gpu)]
)
JOB = ["--set=size=8", "--set=replicas=200", "--set=dbeta=0.05"]


def saved(reprise, impl, name, **settings):
    result = reprise.case("migrate", "--once", "--save=out", impls=[impl], **settings)
    assert result.status == 0, result.out + result.err
    return (reprise.folder / "out" / impl / name).read_text().split()


@each_design
def test_a_files_root_and_hashes_are_the_known_ones(reprise, impl):
    known = oracles("migrate", "merkle_chunks")[1]
    data = bytes(i % 251 for i in range(known["parameters"]["length"]))
    (reprise.folder / "data").write_bytes(data)
    assert saved(reprise, impl, "root.txt", input="data", leaf=1024) == [known["values"]]
    halves = [hashlib.sha256(part).hexdigest() for part in (data[:600000], data[600000:])]
    assert saved(reprise, impl, "digests.txt", mode="sha256", input="data", leaf=600000) == halves
    (reprise.folder / "data").write_bytes(b"")
    for mode, name in [("merkle", "root.txt"), ("sha256", "digests.txt")]:
        assert saved(reprise, impl, name, mode=mode, input="data") == [hashlib.sha256().hexdigest()]


@each_design
@pytest.mark.parametrize("damaged", [0, 4, 8])
def test_the_first_bad_block_is_found(reprise, impl, damaged):
    result = reprise.case(
        "migrate", "--once", impls=[impl], mode="chain", blocks=9, damaged=damaged
    )
    assert (result.status, result.runs[impl]["observables"]["first_bad"]["value"]) == (0, damaged)


@each_design
def test_a_users_nodes_and_clients(reprise, impl):
    (reprise.folder / "nodes.csv").write_bytes(
        b"Our nodes\r\nx;y;range;gpu;memory;bandwidth;age\r\n\r\n"
        b"0;0;500;50;900;10;1\r\n800;0;500;50;900;10;1\r\n"
    )
    np.save(reprise.folder / "clients.npy", [[300, 0, 1, 1], [500, 0, 1, 1], [0, 0, 51, 1]])
    tables = {"mode": "place", "node_table": "nodes.csv", "client_table": "clients.npy"}
    assert saved(reprise, impl, "destinations.csv", **tables) == ["node", "0", "1", "-1"]


@pytest.mark.parametrize("header", ["Memory (MB),X,free_gpu,y", "# memory x gpu y\n# By region"])
def test_a_header_gives_the_order_of_the_columns(reprise, header):
    (reprise.folder / "nodes.csv").write_text("0,0,500,50,900,10,1\n800,0,500,50,900,10,1\n")
    (reprise.folder / "clients.csv").write_text(f"{header}\n800,300,1,0\n1,500,1,0\n1,0,51,0\n")
    tables = {"mode": "place", "node_table": "nodes.csv", "client_table": "clients.csv"}
    assert saved(reprise, "reference", "destinations.csv", **tables) == ["node", "0", "1", "-1"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"mode": "chain", "leaf": 1}, "no meaning"),
        ({"mode": "chain", "blocks": 3, "damaged": 3}, "the last block is 2"),
        ({"bytes": "1e12"}, "memory"),
        ({"input": "absent"}, "absent"),
        ({"mode": "place", "node_table": "four.csv"}, "its rows have 4 numbers"),
        ({"mode": "place", "client_table": "four.csv"}, "line 2: y must be from 0"),
        ({"mode": "place", "client_table": "gap.csv"}, "line 2: 'n/a' is not a number"),
        ({"mode": "place", "client_table": "named.csv"}, "no heading names x"),
    ],
)
def test_bad_input_is_named(reprise, settings, message):
    (reprise.folder / "four.csv").write_text("1,2,3,4\n1,-2,3,4\n")
    (reprise.folder / "gap.csv").write_text("x,y,gpu,memory\n1,2,n/a,n/a\n1,2,3,4\n")
    (reprise.folder / "named.csv").write_text("gpu,memory,a,b\n1,2,3,4\n")
    result = reprise.case("migrate", **settings)
    assert (result.status, message in result.err) == (2, True), result.err


@pytest.mark.parametrize(
    ("bug", "check"),
    [("no-prefix", "digests"), ("last-byte-lost", "digests"), ("odd-node-repeated", "root")],
)
def test_planted_bugs_are_caught(planted, bug, check):
    result = planted.case("migrate", "--once", impls=["no-bug", bug], bytes=500, leaf=100)
    assert (result.status, result.runs["no-bug"]["status"]) == (1, "pass")
    assert check in failed_checks(result.runs[bug])


@pytest.mark.parametrize("name", ["sha256", "sha3_256"])
def test_a_port_is_held_to_the_bits(reprise, name):
    (reprise.folder / "port.py").write_text(
        "import hashlib, sys, numpy\n"
        "data = numpy.load(sys.argv[-1] + '/inputs/data.npy')\n"
        f"digests = [list(hashlib.{name}(row).digest()) for row in data.reshape(-1, 50)]\n"
        "numpy.save(sys.argv[-1] + '/outputs/digests.npy', numpy.uint8(digests))\n"
    )
    port = f"{shlex.quote(sys.executable)} port.py"
    result = validate(reprise, "migrate", port, "--once", mode="sha256", bytes=50, leaf=50)
    (assert_passes if name == "sha256" else assert_caught)(result)


@pytest.mark.parametrize(
    "ends",
    [
        [],
        pytest.param(["--from=tuned"], marks=pytest.mark.gpu),
        pytest.param(["--from=tuned", "--to=reference"], marks=pytest.mark.gpu),
    ],
)
def test_both_triggers_move_both_things_to_the_same_bits(reprise, ends):
    result = reprise("migrate", *JOB, *ends, "-o", "moves.json")
    assert result.status == 0, result.out + result.err
    moves = json.loads((reprise.folder / "moves.json").read_text())["moves"]
    assert [(m["trigger"], m["mechanism"], m["to"], m["same_bits"]) for m in moves] == [
        (trigger, mechanism, node, True)
        for trigger, node in [("node short", 1), ("client moved", 2)]
        for mechanism in ["request", "running job"]
    ]
    arrived = list((reprise.folder / "reprise-migration/node-2").iterdir())
    assert moves[-1]["bytes"] == sum(path.stat().st_size for path in arrived)
    assert all(seconds > 0 for move in moves for seconds in move["seconds"].values())


def test_a_ledger_grows_and_a_change_stops_it(reprise):
    ledger = reprise.folder / "reprise-migration/ledger"
    for jobs in (4, 8):
        assert reprise("migrate", *JOB).status == 0
        assert reprise("migrate", "--verify", ledger).out.count("job ") >= jobs
    assert ledger.with_name("key").stat().st_mode & 0o077 == 0
    changed = bytearray(ledger.read_bytes())
    changed[400] ^= 1
    ledger.write_bytes(changed)
    for words in (["--verify", ledger], JOB):
        result = reprise("migrate", *words)
        assert (result.status, "block 1 is bad" in result.err) == (1, True)
    assert ledger.read_bytes() == changed


def test_a_ledger_of_the_first_format_still_opens(reprise):
    shutil.copytree(Path(__file__).with_name("ledger-1"), reprise.folder / "old")
    assert "12 blocks and 36 records are sound" in reprise("migrate", "--verify=old/ledger").out
    assert reprise("migrate", *JOB, "--folder=old").status == 0

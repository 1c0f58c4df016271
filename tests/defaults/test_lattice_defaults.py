import numpy as np
import pytest

from support.defaults import SIDES, Solved

CLUSTER, ANNEAL, HEAT, GAS, MUCA = (
    pytest.mark.workload(name) for name in ["cluster", "anneal", "heat", "lattice-gas", "muca"]
)


@CLUSTER
@pytest.mark.parametrize("impl", SIDES)
@pytest.mark.parametrize(
    "lattice", [{"q": 20, "dims": "48,48"}, {"q": 10, "dims": "10,10,10", "beta": 0.883}]
)
def test_chains_that_stay_in_one_phase_are_inconclusive(reprise, impl, lattice):
    run = Solved(reprise, "cluster", impl=impl, model="potts", sweeps=800, **lattice)
    assert run.status == 4 and "one phase of a first-order transition" in run.said


@CLUSTER
@pytest.mark.parametrize("beta", [1.2, 1.47, 3])
def test_away_from_that_transition_both_starts_agree(reprise, beta):
    assert Solved(reprise, "cluster", model="potts", q=10, dims="16,16", beta=beta).status == 0


@CLUSTER
def test_unset_sweeps_grow_until_the_errors_are_sound(reprise):
    run = Solved(reprise, "cluster", model="potts", q=4, dims="16,16")
    assert run.params["sweeps"] > 200 * run.value("autocorrelation_time")
    assert "warning" not in run.said


@ANNEAL
def test_an_unset_population_grows_until_it_is_in_equilibrium(reprise):
    run = Solved(reprise, "anneal", size=10, dbeta=0.1, sweeps=5)
    assert run.params["replicas"] > 2000
    assert run.value("energy") == pytest.approx(-1.99716, abs=5 * run.error("energy"))


@HEAT
def test_an_unset_walk_grows_until_it_is_diffusive(reprise):
    maze = np.zeros((16, 16), "u1")
    maze[::2] = 1
    maze[::4, 0] = maze[2::4, 8] = 0
    maze[::2, 1:8] = 1
    np.save(reprise.folder / "maze.npy", maze)
    run = Solved(
        reprise, "heat", mode="conductivity", volume="maze.npy", conductivity="1,0", walkers=256
    )
    assert "too short" not in run.said
    assert run.value("k_y") == pytest.approx(
        run.value("k_y_finite_volume"), abs=4 * run.error("k_y")
    )


@GAS
def test_a_channel_left_alone_gives_its_viscosity(reprise):
    channel = {
        "start": "single",
        "walls": "channel",
        "dims": "128,18",
        "density": 0.5,
        "force": 0.002,
    }
    run = Solved(reprise, "lattice-gas", **channel)
    assert run.value("viscosity") == pytest.approx(0.196, rel=0.2)
    assert run.error("viscosity") < 0.1 * run.value("viscosity")


@GAS
@pytest.mark.gpu
def test_a_run_has_the_name_of_what_ran(reprise):
    result = reprise.case("lattice-gas", "--once", impls=["tuned"], dims="16,16", steps=2, range=33)
    assert result.status == 0, result.out
    assert (result.runs["tuned"]["status"], result.runs["plain"]["status"]) == ("skipped", "pass")
    assert "`plain` runs" in result.runs["tuned"]["reason"]


@MUCA
def test_past_its_size_muca_names_the_papers_kernel(reprise):
    result = reprise.case("muca", "--once", impls=["tuned"], size=66, walkers=1, iterations=1)
    assert list(result.runs) == ["reference", "tuned", "paper"]
    assert "`paper` runs" in result.runs["tuned"]["reason"]

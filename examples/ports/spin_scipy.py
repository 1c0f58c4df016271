"""A port of spin's benchmark, by SciPy's solve_ivp or by QuTiP's sesolve:
scripts/run validate spin --port "python3 examples/ports/spin_scipy.py TOLERANCE [qutip]"
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

State = NDArray[np.complex128]
Terms = list[tuple[State, Callable[[float], float]]]
UNSUPPORTED = 77


def hamiltonian(levels: int, constants: NDArray[np.float64]) -> Terms:
    dressing, bias, onset, pulse = constants
    jz = np.diag((levels - 1) / 2 - np.arange(levels)).astype(complex)
    jx = (np.eye(levels, k=1) + np.eye(levels, k=-1)) * (0.5 if levels == 2 else 0.5**0.5) + 0j

    def along_z(t: float) -> float:
        angle = dressing * (t - onset)
        return float(bias + (pulse * np.sin(angle) if 0 <= angle < 2 * np.pi else 0))

    return [(jx, lambda t: float(2 * dressing * np.cos(bias * t))), (jz, along_z)]


def by_scipy(terms: Terms, start: State, span: list[float], tolerance: float) -> State:
    from scipy.integrate import solve_ivp

    (jx, along_x), (jz, along_z) = terms
    solved = solve_ivp(
        lambda t, state: -1j * (along_x(t) * jx + along_z(t) * jz) @ state,
        span,
        start,
        method="DOP853",
        t_eval=span[1:],
        rtol=tolerance,
        atol=tolerance,
    )
    return np.asarray(solved.y[:, -1])


def by_qutip(terms: Terms, start: State, span: list[float], tolerance: float) -> State:
    import qutip

    options = {"rtol": tolerance, "atol": tolerance, "nsteps": 10**9}
    operators = [[qutip.Qobj(matrix), coefficient] for matrix, coefficient in terms]
    solved = qutip.sesolve(operators, qutip.Qobj(start), span, options=options)
    return np.asarray(solved.states[-1].full().ravel())


def main() -> None:
    tolerance, *library, folder = sys.argv[1:]
    params = json.loads(Path(folder, "params.json").read_text())
    if not params["benchmark"] or {"wy", "wq", "wu1", "wu2", "wv1", "wv2", "sweep"} & set(params):
        sys.exit(UNSUPPORTED)
    start = np.load(Path(folder, "inputs/start.npy"))
    terms = hamiltonian(len(start), np.load(Path(folder, "inputs/constants.npy"))[0])
    first = params["start_time"]
    solve = by_qutip if library == ["qutip"] else by_scipy

    solve(terms, start, [first, first + 1e-9], float(tolerance))  # Imports are not timed.
    began = time.perf_counter()
    state = solve(terms, start, [first, first + params["duration"]], float(tolerance))
    np.save(Path(folder, "outputs/seconds.npy"), time.perf_counter() - began)
    np.save(Path(folder, "outputs/final_state.npy"), state)


if __name__ == "__main__":
    main()

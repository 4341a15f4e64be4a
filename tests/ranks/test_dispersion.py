"""Tracers that are handed from rank to rank.

A tracer draws the same random numbers wherever it is, so in a slow flow, or in one passage, it keeps its path.
A fast flow in time magnifies the last digits of its velocities, and then the results differ by their noise.
"""

import numpy as np
import pytest


def speckle(shape):
    return np.random.default_rng(1).random(shape) < 0.75


def half_solid():
    """Most ranks own no pore that the flow reaches."""
    pores = speckle((12, 6, 7))
    pores[3::2] = False
    return pores


def uneven_ends():
    """The ends match nowhere, so that the seam moves each tracer to another rank."""
    pores = np.ones((14, 9), bool)
    pores[5:, 0] = pores[:9, -1] = False
    return pores


@pytest.mark.parametrize(
    ("pores", "options"),
    [
        (speckle((11, 6, 7)), "--axes z"),
        (speckle((11, 6, 7)), "--axes z --periodic"),
        (half_solid(), "--axes y"),
        (uneven_ends(), "--axes x"),
        (uneven_ends().T, "--axes y"),
    ],
)
def test_tracers_spread_as_on_one_rank(solve, several, pores, options):
    np.save("scan.npy", pores)
    words = ["pores", "scan.npy", "--voxel", "1um", "--measure", "dispersion", "--peclet", "0.001,8"]
    words += ["--particles", 501, "--tolerance", "1e-5", "--max-steps", 50000, *options.split()]
    axis = options.split()[1]
    one = solve(1, *words)
    wanted = one.table(f"dispersion_{axis}.csv")
    for ranks in several[::2]:
        run = solve(ranks, *words)
        found = run.table(f"dispersion_{axis}.csv")
        for name in ("longitudinal", "transverse"):
            uncertainty = np.hypot(found[f"{name}_uncertainty"], wanted[f"{name}_uncertainty"])
            slow, fast = abs(found[name] - wanted[name]) / uncertainty
            assert slow < 0.1
            assert fast < 3
        shares, usual = (each.table(f"breakthrough_{axis}.csv")["peclet_8"] for each in (run, one))
        np.testing.assert_allclose(shares, usual, atol=0.015)

import numpy as np
import pytest
from specimens import rock, smooth_noise

ENDS = ["--boundary", "back=fixed:1", "--boundary", "front=robin:1,2,0"]
PERIODIC = ["--boundary", "all=periodic"]


def balanced_source(shape):
    source = smooth_noise(shape, 3, seed=2)
    return source - source.mean()


def electrodes(shape):
    fixed = np.full(shape, np.nan)
    fixed[2:-1:4, 3, 4], fixed[0, -2, :5] = 1, -1
    return fixed


# The arrays, and the other options. Odd sizes give rings a seam, and coarse slabs one too.
PROBLEMS = {
    "box": lambda: ({"source": smooth_noise((75, 45, 52), 3)}, [*ENDS, "--boundary", "left=flux:0.5"]),
    "ring": lambda: ({"source": balanced_source((53, 47, 40))}, PERIODIC),
    "plane": lambda: ({"source": balanced_source((301, 220))}, ["--boundary", "top=periodic"]),
    "flat cells": lambda: ({"source": smooth_noise((38, 40, 41), 3)}, [*ENDS, "--spacing", "1,1,8"]),
    "rock": lambda: ({"conductivity": rock((61, 60, 62))}, ENDS),
    "grains in a ring": lambda: (
        {"conductivity": np.exp(2 * smooth_noise((45, 41, 43), 2)), "fixed": electrodes((45, 41, 43))},
        PERIODIC,
    ),
    "islands": lambda: (
        {"conductivity": rock((190, 170), level=-0.2), "source": smooth_noise((190, 170), 1, seed=3)},
        ["--boundary", "bottom=periodic"],
    ),
    "empty half": lambda: (
        {"conductivity": rock((40, 50, 52)) & (np.arange(40) < 19)[:, None, None]},
        ["--boundary", "left=fixed:1", "--boundary", "right=fixed:0"],
    ),
    "relaxed": lambda: ({"source": smooth_noise((13, 6, 7), 1)}, [*ENDS, "--method", "red-black"]),
}


@pytest.mark.parametrize("name", PROBLEMS)
def test_solutions_agree_and_take_few_more_iterations(solve, several, name):
    arrays, words = PROBLEMS[name]()
    for option, values in arrays.items():
        np.save(f"{option}.npy", values)
        words = [*words, f"--{option}", f"{option}.npy"]
    status = 3 if name == "islands" else 0  # whose sources do not cancel
    one = solve(1, "poisson", *words, "--tolerance", 1e-10, status=status)
    expected = np.load(one.folder / "solution.npy")
    for ranks in several:
        run = solve(ranks, "poisson", *words, "--tolerance", 1e-10, status=status)
        np.testing.assert_allclose(np.load(run.folder / "solution.npy"), expected, atol=1e-7 * np.nanmax(abs(expected)))
        found, wanted = run.summary["poisson"], one.summary["poisson"]
        assert found["iterations"] <= 1.3 * wanted["iterations"]
        assert found["floating_regions"] == wanted["floating_regions"]
        assert found["inflow"] == pytest.approx(wanted["inflow"], rel=1e-6, abs=1e-7)

import os
import re
import subprocess

import numpy as np
import pytest
from launching import command, figures
from specimens import rock


def chambers():
    """Pores far wider than a slab, one that only another rank's part joins to the rest, and a rank with none."""
    pores = np.zeros((44, 30, 31), bool)
    pores[1:28, 1:29, :] = True
    pores[26:38, 3:6, 4:7] = pores[35:38, 3:6, 4:20] = pores[30:38, 3:6, 17:20] = True
    pores[30:34, 20:24, 9:14] = True
    return pores


def two_phases():
    return rock((30, 28, 26)) * np.uint8(2) + (rock((30, 28, 26), level=-0.3) & ~rock((30, 28, 26)))


SCANS = {
    "sealed": lambda: (rock((41, 36, 38)), []),
    "periodic": lambda: (rock((33, 30, 28), level=0), ["--periodic", "--axes", "xz"]),
    "picture": lambda: (rock((101, 90), width=3, level=-0.6), []),
    "periodic picture": lambda: (rock((61, 50), width=3, level=-0.6), ["--periodic"]),
    "chambers": lambda: (chambers(), ["--axes", "xz"]),
    "two phases": lambda: (two_phases(), ["--pore", 2, "--phase", "1=0.05", "--measure", "tortuosity"]),
}
SOLVED = "tortuosity|permeability|diffusivity|formation|darcy"
EFFORT = "steps|iterations|error|uncertainty|warnings"


@pytest.mark.parametrize("name", SCANS)
def test_structure_is_the_same_and_solves_agree(solve, several, name):
    scan, options = SCANS[name]()
    np.save("scan.npy", scan)
    words = ["pores", "scan.npy", "--voxel", "1um", "--tolerance", "0.01%", *options]
    one = solve(1, *words)
    wanted = figures(one.summary)
    for ranks in several:
        run = solve(ranks, *words)
        found = figures(run.summary)
        assert found.keys() == wanted.keys()
        for key, value in wanted.items():
            if re.search(EFFORT, key):
                continue
            if re.search(SOLVED, key) and isinstance(value, float):
                # An entry of a tensor is as good as the largest.
                tensor = re.sub(r"(/\d)+$", "", key)
                scale = max(abs(v or 0) for k, v in wanted.items() if k == key or k.startswith(tensor + "/"))
                assert found[key] == pytest.approx(value, abs=2e-4 * scale, rel=0), key
            else:
                assert found[key] == (pytest.approx(value, rel=1e-12, abs=0) if isinstance(value, float) else value), (
                    key
                )
        for file in ["slice_z.png", "pore_sizes.csv"]:
            assert (run.folder / file).read_bytes() == (one.folder / file).read_bytes()
        np.testing.assert_equal(run.fields(), one.fields())
        for table in one.folder.glob("tortuosity_?.csv"):
            assert len(run.table(table.name)) <= 1.3 * len(one.table(table.name))
        fields = run.fields("fields_x.vti")
        for field, values in one.fields("fields_x.vti").items():
            np.testing.assert_allclose(fields[field], values, atol=0.01 * abs(values).max(), err_msg=field)


def test_a_refused_scan_leaves_the_others(solve):
    np.save("good.npy", rock((20, 20, 20), level=0))
    spoilt = rock((20, 20, 20)).astype("f4")
    spoilt[-1, 3, 4] = np.nan
    np.save("spoilt.npy", spoilt)
    run = solve(2, "pores", "spoilt.npy", "good.npy", "--measure", "tortuosity", status=2)
    assert "x = 4, y = 3, z = 19" in run.output.stderr
    assert (run.folder / "good" / "fields_z.pvti").exists()


def test_each_of_four_ranks_holds_about_a_quarter():
    np.save("scan.npy", rock((256, 256, 256), width=4, level=0.7))

    def peak(ranks):
        words = ["pores", "scan.npy", "--measure", "tortuosity", "--axes", "z", "--device", "cpu", "--out", ranks]
        # A child inherits the peak of the process that it was forked from, so a small one comes between.
        subprocess.run(["/usr/bin/time", "-f", "%M", "-o", "peak", *command(ranks, *words)], check=True, timeout=600)
        with open("peak") as text:
            return int(text.read())

    if not os.path.exists("/usr/bin/time"):
        pytest.skip("this needs GNU time")
    assert peak(4) < 0.35 * peak(1)

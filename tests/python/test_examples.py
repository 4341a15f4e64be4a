"""The example scripts, and the Python code in the manual."""

import re
import runpy

import numpy as np
import pytest
from samples import EXAMPLES

PAGES = [EXAMPLES.parent / "README.md", *sorted((EXAMPLES.parent / "docs").glob("*.md"))]


@pytest.fixture
def table_of(capsys):
    def run(name):
        runpy.run_path(str(EXAMPLES / "python" / name))
        return [line.split() for line in capsys.readouterr().out.splitlines()[1:]]

    return run


def test_lift_rises_evenly_with_the_angle(table_of):
    angle, lift, drag = np.array(table_of("lift_curve.py"), float).T
    slopes = np.diff(lift) / np.diff(np.radians(angle))
    assert 2 < slopes.min() < slopes.max() < 2 * np.pi  # viscosity keeps it under thin-airfoil theory
    assert drag[-1] > drag.min() > 2 * 1.328 / np.sqrt(200)  # Blasius' friction on both sides


def test_permeability_falls_with_porosity_as_kozeny_and_carman_say(table_of):
    porosity, permeability, estimate = np.array(table_of("permeability.py"), float).T
    assert (np.diff(porosity) < 0).all()
    assert permeability[0] > 10 * permeability[-1]
    np.testing.assert_allclose(permeability, estimate, rtol=0.25)


def test_the_flame_is_canteras_unless_the_lewis_numbers_are_one(table_of):
    pytest.importorskip("cantera")
    rows = {label: np.array(figures, float) for label, *figures in table_of("flame.py")}
    assert rows["mixture-averaged"][:3].max() < 2
    assert rows["unity-Lewis"][0] > 10
    assert max(row[3] for row in rows.values()) < 1e-12


@pytest.mark.filterwarnings("ignore::tailrace.TailraceWarning")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```python" in page.read_text()], ids=lambda page: page.name
)
def test_the_manuals_code_runs(page, folder):
    pytest.importorskip("cantera")
    (folder / "examples").symlink_to(EXAMPLES)
    blocks = re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)
    assert blocks
    exec(compile("\n".join(blocks), page.name, "exec"), {})

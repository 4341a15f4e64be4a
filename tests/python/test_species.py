import numpy as np
import pytest

import tailrace as tr

POINTS = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 0, -2]]
FACES = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3], [0, 4, 1], [0, 2, 4], [1, 4, 2]]
TETRAHEDRA = {
    "points": POINTS,
    "faces": FACES,
    "owner": [0] * 4 + [1] * 3,
    "neighbor": [1],
    "patches": {"upper": 3, "lower": 3},
}


def test_a_mesh_from_arrays_has_its_geometry_and_conserves():
    mesh = tr.Mesh(**TETRAHEDRA)
    np.testing.assert_allclose(mesh.volumes, [1 / 6, 1 / 3])
    np.testing.assert_allclose(mesh.centers, [[0.25, 0.25, 0.25], [0.25, 0.25, -0.5]])
    assert mesh.flux([0, 0, 4])[mesh.patches["upper"]].sum() == pytest.approx(2)
    solver = tr.SpeciesSolver(mesh, ["dye"])
    solver.set(values={"dye": [3, 0]}, diffusivity=1)
    for _ in range(20):
        solver.step(time=1)
    np.testing.assert_allclose(solver["dye"], 1, rtol=1e-6)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"faces": [*FACES[:-1], [1, 5, 2]]}, "5 is out of range for 5 points"),
        ({"faces": [*FACES[:-1], [1, 2, 4]]}, "cell 1 .* is not closed"),
        ({"faces": [*FACES[:-1], [1, 2]]}, "face 6 has fewer than 3"),
        ({"owner": [0] * 4 + [1] * 2}, "6 cells for 7 faces"),
        ({"owner": [0] * 4 + [1, 1, -1]}, "-1 is out of range"),
        ({"owner": [0.5] * 7}, "whole numbers"),
        ({"neighbor": [0]}, "on both sides"),
        ({"patches": {"upper": 3}}, "they have 3 faces, but 6"),
        ({"periodic": [("upper", "lowr")]}, '"lowr" is unknown'),
        ({"periodic": [("upper", "lower")]}, "does not match"),
        ({"points": np.zeros((5, 2))}, r"give \[n, 3\]"),
    ],
)
def test_a_bad_mesh_is_named(change, message):
    with pytest.raises(tr.InputError, match=message):
        tr.Mesh(**TETRAHEDRA | change)


def test_a_box_has_x_fastest():
    mesh = tr.Mesh.from_edges([0, 1, 4], [0, 2, 3, 5])
    np.testing.assert_allclose(mesh.volumes.reshape(3, 2), np.outer([2, 1, 2], [1, 3]))
    assert np.allclose(mesh.face_centers[mesh.patches["top"], 1], 5)


def test_steady_convection_and_diffusion_converge_at_second_order(device):
    errors = []
    for cells in (40, 80):
        mesh = tr.Mesh.box(cells)
        solver = tr.SpeciesSolver(
            mesh, ["a", "b"], mesh.flux([1, 0, 0]), scheme="steady", convection="linear", device=device
        )
        solver.set(diffusivity=[0.2, 0.5])
        solver.set_boundary("left", "fixed", 0)
        solver.set_boundary("right", "fixed", {"a": 1, "b": 2})
        solver.step()
        exact = np.expm1(mesh.centers[:, :1] / [0.2, 0.5]) / np.expm1([5, 2]) * [1, 2]
        errors.append(abs(solver.values - exact).max())
        assert solver.boundary_values("right").tolist() == [[1, 2]]
    assert errors[1] < 1e-3
    assert errors[0] / errors[1] == pytest.approx(4, rel=0.1)


def test_a_wave_moves_and_decays_in_a_periodic_box(device):
    mesh = tr.Mesh.box([2, 128], [1, 2 * np.pi], periodic="y")
    y = mesh.centers[:, 1]
    solver = tr.SpeciesSolver(mesh, ["a"], mesh.flux([0, 2, 0]), scheme="backward", convection="linear", device=device)
    solver.set(values={"a": np.sin(y)}, density=2, diffusivity=0.4, source=0.5)
    for _ in range(100):
        solver.step(time=0.01)
    np.testing.assert_allclose(solver["a"], np.exp(-0.2) * np.sin(y - solver.time) + 0.25, atol=2e-3)


def test_a_mixture_adds_up_and_bad_fields_change_nothing():
    mesh = tr.Mesh.box(20)
    solver = tr.SpeciesSolver(mesh, ["light", "heavy", "rest"], inert="rest")
    solver.set(
        values={"light": 0.5 * mesh.centers[:, 0], "heavy": 0.3}, diffusivity={"light": 1, "heavy": 0.1, "rest": 0.2}
    )
    before = solver.values
    for fields, message in (
        ({"values": 0.5}, "add up to 1.5"),
        ({"values": {"light": 0.1}, "density": 0}, "density: it holds 0"),
        ({"values": {"lite": 0.1}}, '"lite" is unknown'),
        ({"diffusivity": np.ones(7)}, r"give \(20, 3\)"),
        ({"source": np.nan}, "not finite"),
        ({"flux": 3}, "no direction"),
    ):
        with pytest.raises(tr.InputError, match=message):
            solver.set(**fields)
    assert np.array_equal(solver.values, before)
    solver.step(time=0.01)
    np.testing.assert_allclose(solver.energy_terms()["diffusive_flux"][1:-1, 0], (1 - 0.2) * 0.5)
    np.testing.assert_allclose(solver.values.sum(axis=0), before.sum(axis=0), rtol=1e-7)
    assert np.ptp(solver["heavy"]) > 1e-3  # the correction flux carries it

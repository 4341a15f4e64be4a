import numpy as np
import pytest

import tailrace as tr

ct = pytest.importorskip("cantera")
Chemistry = pytest.importorskip("tailrace.cantera").Chemistry


def test_a_cell_at_rest_reacts_as_canteras_reactor_does():
    gas = ct.Solution("h2o2.yaml")
    gas.TPX = 1200, 2e5, "H2:2, O2:1, N2:4"
    fresh, enthalpy = gas.Y, gas.enthalpy_mass
    chemistry = Chemistry(gas)
    solver = tr.SpeciesSolver(tr.Mesh.box(2), chemistry.names, inert="N2")
    solver.set(values=fresh)
    released = 0
    for _ in range(50):
        heat = chemistry.feed(solver, 1200, 2e5, time=2e-6)
        solver.step(time=2e-6)
        released += 2e-6 * heat / solver.density
    assert np.array_equal(gas.Y, fresh)

    ct.ReactorNet([ct.IdealGasConstPressureReactor(gas, energy="off", clone=False)]).advance(1e-4)
    assert gas["H2O"].Y[0] > 0.1
    np.testing.assert_allclose(solver.values, [gas.Y] * 2, atol=1e-5)
    np.testing.assert_allclose(released, enthalpy - gas.enthalpy_mass, rtol=1e-3)


def test_a_trace_diffuses_at_its_binary_rate_and_carries_its_enthalpy():
    gas = ct.Solution("h2o2.yaml")
    gas.TPX = 500, ct.one_atm, "N2:1"
    h2, n2 = gas.species_index("H2"), gas.species_index("N2")
    binary, enthalpies = gas.binary_diff_coeffs[h2, n2], gas.partial_molar_enthalpies / gas.molecular_weights
    mesh = tr.Mesh.box(64, 2e-3 * np.pi, periodic="x")
    wave = np.sin(1e3 * mesh.centers[:, 0])
    for unity_lewis, rate in ((False, binary), (True, gas.thermal_conductivity / gas.cp_mass / gas.density)):
        chemistry = Chemistry("h2o2.yaml", unity_lewis=unity_lewis)
        solver = tr.SpeciesSolver(mesh, chemistry.names, inert="N2")
        solver.set(values={"H2": 1e-6 * (2 + wave)})
        chemistry.feed(solver, 500)
        solver.step(time=1e-3)
        np.testing.assert_allclose(1e6 * solver["H2"], 2 + wave / (1 + 1e3 * rate), atol=1e-3)
    slope = 1e-3 * np.cos(1e3 * mesh.centers[:, 0])
    expected = gas.density * rate * (enthalpies[h2] - enthalpies[n2]) * slope
    np.testing.assert_allclose(solver.energy_terms()["enthalpy_flux"][:, 0], expected, rtol=5e-3)


def test_a_solver_does_not_outrun_its_sources():
    chemistry = Chemistry("h2o2.yaml")
    solver = tr.SpeciesSolver(tr.Mesh.box(3, ("3 mm", "1 mm")), chemistry.names, inert="N2")
    assert solver.mesh.volumes == pytest.approx([1e-6] * 3)
    solver.set(values={"H2": 0.028, "O2": 0.226})
    chemistry.feed(solver, 2000, time="10 us")
    with pytest.raises(tr.InputError, match="hold for 1e-05 s more"):
        solver.step(time=1e-4)
    solver.step(time="5 us")
    solver.step(time=5e-6)
    with pytest.raises(tr.InputError, match="feed the solver before each step"):
        solver.step(time=5e-6)
    assert solver["N2"] == pytest.approx([0.746] * 3)
    solver.set(source=0)
    solver.step(time=1)


def test_bad_input_is_named():
    with pytest.raises(tr.InputError, match="mechanism: .*absent.yaml"):
        Chemistry("absent.yaml")
    chemistry, mesh = Chemistry("h2o2.yaml"), tr.Mesh.box(3)
    with pytest.raises(tr.InputError, match="not of this mixture"):
        chemistry.feed(tr.SpeciesSolver(mesh, ["H2", "N2"], inert="N2"), 300)
    with pytest.raises(tr.InputError, match="give kelvins"):
        chemistry.feed(tr.SpeciesSolver(mesh, chemistry.names, inert="N2"), -20)

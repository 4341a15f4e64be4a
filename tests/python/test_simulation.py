import warnings

import numpy as np
import pytest
from samples import channel, wedge

import tailrace as tr

pytestmark = pytest.mark.filterwarnings("ignore::tailrace.TailraceWarning")


def periodic(cells, viscosity=0.05):
    return {
        "geometry": {"size": cells, "cell": 1},
        "fluid": {"density": 2, "viscosity": f"{viscosity} m^2/s"},
        "boundary": {"all": "periodic"},
        "time": {"step": 0.5},
    }


def test_steps_in_any_pieces_are_those_of_a_run(device):
    options = {"reynolds": 40, "resolution": 16, "device": device}
    flow = tr.Simulation.tunnel(wedge(), **options)
    for steps in (None, 7, 0, 192):
        flow.step(steps)
        assert flow.summary["run"]["steps"] == flow.steps
    whole = tr.tunnel(wedge(), steps=200, **options)
    assert (flow.steps, flow.time) == (200, whole.summary["run"]["time"])
    assert np.array_equal(flow.fields["velocity"], whole.fields["velocity"])
    assert flow.summary["flow"]["drag_coefficient"] == pytest.approx(whole.histories["forces"]["drag_coefficient"][-1])
    assert "<img" in flow._repr_html_()


@pytest.mark.parametrize("cells", [[8, 48], [8, 8, 48]])
def test_a_wave_that_is_set_decays_at_the_viscosity_that_is_set(cells, device):
    flow = tr.Simulation(periodic(cells), device=device)
    flow.step(3)
    k = 2 * np.pi / 48
    wave = np.zeros_like(flow.fields["velocity"], dtype=float)
    wave[..., 0].T[...] = 0.02 * np.sin(k * (np.arange(48) + 0.5))
    flow.set(velocity=np.asfortranarray(wave))
    np.testing.assert_allclose(flow.fields["velocity"], wave, atol=1e-7)
    flow.step(time=400)
    flow.change(fluid={"viscosity": "0.3 Pa s"})
    flow.step(time=200)
    decay = np.exp(-(k**2) * (0.05 * 400 + 0.15 * 200))
    np.testing.assert_allclose(flow.fields["velocity"], decay * wave, atol=0.005 * 0.02 * decay)

    flow.set(pressure=np.full(wave.shape[:-1], 1e-3))
    np.testing.assert_allclose(flow.fields["pressure"], 1e-3, rtol=1e-3)
    np.testing.assert_allclose(flow.fields["velocity"], decay * wave, atol=0.005 * 0.02 * decay)


def test_times_that_are_no_whole_steps_add_up():
    flow = tr.Simulation(periodic([8, 8]))
    with pytest.raises(tr.InputError, match="out of range"):
        flow.step(time=1e13 + 0.24)
    flow.step(time=0.2)
    assert flow.steps == 0
    for time in [0.2] * 49 + ["700 ms"] * 50:
        flow.step(time=time)
    assert flow.time == 45
    flow.step(1e1)
    assert flow.time == 50
    with pytest.raises(tr.InputError, match="or seconds as time="):
        flow.step(0.5)


def test_a_flow_may_be_set_by_one_value_or_a_profile():
    flow = tr.Simulation(periodic([8, 6]))
    profile = 1e-3 * np.arange(6)[:, None]
    flow.set(velocity=[0.01, 0.02], pressure=profile)
    fields = flow.fields
    np.testing.assert_allclose(fields["velocity"][~fields["solid"]], [[0.01, 0.02]] * 48, rtol=1e-4)
    np.testing.assert_allclose(fields["pressure"], profile * np.ones(8), atol=1e-6)
    flow.set(pressure=0)
    np.testing.assert_allclose(flow.fields["pressure"], 0, atol=1e-6)


def test_a_flow_that_is_set_is_no_longer_called_still():
    flow = tr.Simulation(periodic([8, 8]))
    assert "nothing moves" in str(flow.summary["warnings"])
    flow.set(velocity=[0.01, 0])
    assert "nothing moves" not in str(flow.summary["warnings"])


def test_a_doubt_that_arises_is_issued_once():
    flow = tr.Simulation(periodic([8, 8], viscosity=0.6))
    flow.set(velocity=[0.4, 0])
    with pytest.warns(tr.TailraceWarning, match="Mach 0.35"):
        flow.result()
    flow.set(velocity=[0.45, 0])
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert "Mach 0.39" in str(flow.summary["warnings"])


def test_an_acceleration_acts_from_when_it_is_given(device):
    flow = tr.Simulation(periodic([8, 8]), device=device)
    flow.step(50)
    flow.change(flow={"acceleration": [0, "-0.1 mm/s^2"]})
    flow.step(time=200)
    assert flow.summary["flow"]["mean_velocity"] == pytest.approx([0, -0.02], abs=1e-4)


def test_a_changed_inlet_and_a_new_solid_give_the_flow_of_that_case(device):
    post = {"name": "post", "shape": "sphere", "center": [16, 8], "radius": 3}
    target = channel(0.01, geometry={"size": [48, 16], "cell": 1, "solid": [post]})
    flow = tr.Simulation(channel(0.02), device=device)
    flow.step(3000)
    flow.change(geometry={"solid": [post | {"center": [30, 6]}]})
    flow.step(100)
    flow.change(boundary={"left": target["boundary"]["left"]}, geometry={"solid": [post]})
    flow.step(12000)
    expected = tr.run(target, device=device)
    np.testing.assert_allclose(flow.fields["velocity"], expected.fields["velocity"], atol=2e-6)
    assert flow.summary["flow"]["pressure_drop"] == pytest.approx(expected.summary["flow"]["pressure_drop"], rel=1e-3)


def test_an_empty_or_refused_change_alters_no_bit(device):
    changed, untouched = (tr.Simulation(channel(), device=device) for _ in range(2))
    changed.step(100)
    changed.change()
    for call, message in (
        (lambda: changed.change(boundary={"top": "periodic"}), "bottom is not"),
        (lambda: changed.change(boundary={"right": "wall"}), "no way out"),
        (lambda: changed.change(boundary={"left": {"type": "velocity", "velocity": [9, 0]}}), "cells a step"),
        (lambda: changed.change(geometry={"cell": 2}), 'unknown key "cell"'),
        (lambda: changed.set(velocity=np.zeros((48, 16, 2))), r"give \(16, 48, 2\)"),
        (lambda: changed.set(velocity=np.ones((16, 48, 2))), "cells a step"),
        (lambda: changed.set(pressure=np.full((16, 48), np.inf)), "not finite"),
        (lambda: changed.step(-1), "out of range"),
        (lambda: changed.step(1, time=1), "either"),
    ):
        with pytest.raises(tr.InputError, match=message):
            call()
    changed.step(200), untouched.step(300)
    assert np.array_equal(changed.fields["velocity"], untouched.fields["velocity"])


def test_divergence_is_raised_and_a_sound_flow_mends_it():
    flow = tr.Simulation(periodic([16, 16], viscosity=1e-7), collision="bgk")
    noise = np.random.default_rng(0).uniform(-0.55, 0.55, (16, 16, 2))
    flow.set(velocity=noise)
    with pytest.raises(tr.ConvergenceError, match="the flow diverged by step"):
        flow.step(10000)
    assert flow.summary["status"] == "diverged"
    flow.set(velocity=0 * noise, pressure=np.zeros((16, 16)))
    flow.step(10)
    assert flow.summary["status"] == "ok"


def test_a_case_with_species_is_refused():
    with pytest.raises(tr.InputError, match="a Simulation steps a flow alone"):
        tr.Simulation(channel(species={"dye": {"diffusivity": 1}}))

"""CuPy and PyTorch arrays. These need a GPU, and the library."""

import ctypes
import gc
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from samples import channel

import tailrace as tr

CROSS = np.array([[0, 0.1, 0], [0.1, 0.6, 0.1], [0, 0.1, 0]])
VALUES = np.random.default_rng(4).integers(0, 100, (70, 90))


class Library:
    def __init__(self, name):
        if tr.devices() == ["cpu"]:
            pytest.skip("this machine has no GPU")
        self.module, self.torch = pytest.importorskip(name), name == "torch"

    def put(self, array):
        return self.module.as_tensor(array, device="cuda") if self.torch else self.module.asarray(array)

    def get(self, array):
        assert isinstance(array, self.module.Tensor if self.torch else self.module.ndarray)
        assert array.__dlpack_device__()[0] == 2
        return array.cpu().numpy() if self.torch else array.get()


@pytest.fixture(params=["cupy", "torch"])
def library(request):
    return Library(request.param)


@pytest.mark.parametrize("dtype", ["?", "u1", "i4", "f2", "f4", "f8"])
def test_a_stencil_stays_on_the_gpu(library, dtype):
    host = VALUES.astype(dtype)
    given = library.put(host)
    views = [lambda a: a, lambda a: a.T, lambda a: a[1:, 3::2], lambda a: a[1:]]
    for view in views + ([] if library.torch else [lambda a: a[::-1, ::-1]]):
        found = tr.stencil(view(given), library.put(CROSS), steps=60)
        assert np.array_equal(library.get(found), tr.stencil(view(host), CROSS, steps=60, device="cuda"))
    assert np.array_equal(library.get(given), host)


@pytest.mark.parametrize("precision", ["single", "double"])
def test_poisson_stays_on_the_gpu(library, precision):
    options = {"conductivity": 1 + VALUES, "boundary": "all=fixed:0", "precision": precision}
    expected = tr.poisson(VALUES.astype("f4"), device="cuda", **options)
    result = tr.poisson(library.put(VALUES.astype("f4").repeat(2, axis=1))[:, ::2], **options)
    assert result.pictures["solution"].png == expected.pictures["solution"].png
    assert result.summary["poisson"]["iterations"] == expected.summary["poisson"]["iterations"]
    solution = result.fields["solution"]
    del result
    gc.collect()
    assert np.array_equal(library.get(solution), expected.fields["solution"])

    tr.poisson(library.put(VALUES), out="written", **options)
    assert np.array_equal(np.load("written/inputs/source.npy"), VALUES)
    assert np.array_equal(np.load("written/solution.npy"), expected.fields["solution"])


def test_no_array_passes_through_the_host():
    torch = Library("torch").module
    given = torch.rand(2048, 2048, device="cuda", dtype=torch.float64)

    def most_bytes_moved(array):
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
            tr.stencil(array.T, CROSS, steps=3)
            tr.poisson(array, boundary="all=fixed:0")
        profile.export_chrome_trace("trace.json")
        events = json.loads(Path("trace.json").read_text())["traceEvents"]
        crossing = (e for e in events if e.get("cat") == "gpu_memcpy" and "DtoD" not in e["name"])
        return max((e["args"]["bytes"] for e in crossing), default=0)

    assert most_bytes_moved(given.cpu().numpy()) >= given.nbytes
    assert most_bytes_moved(given) < given.nbytes / 10


def test_work_on_another_stream_is_waited_for():
    torch = Library("torch").module
    with torch.cuda.stream(torch.cuda.Stream()):
        given = torch.zeros(4096, 4096, device="cuda")
        for _ in range(500):
            given += 1
        assert tr.stencil(given, [[2.0]]).min().item() == 1000


def test_results_give_their_memory_back():
    torch = Library("torch").module
    given, free = torch.ones(2048, 2048, device="cuda"), []
    case, mesh = channel(geometry={"size": [512, 256], "cell": 1}), tr.Mesh.box([60, 60])
    for _ in range(200):
        tr.Simulation(case, quiet=True).step(4)
        tr.SpeciesSolver(mesh, list("abcdefgh"), device="cuda").step(time=1)
        tr.stencil(given, CROSS, steps=2)
        tr.poisson(given[:512], boundary="all=fixed:0", quiet=True)
        free.append(torch.cuda.mem_get_info()[0])
    assert free[5] - free[-1] < given.nbytes


def test_the_callers_current_card_stays_as_it_was():
    Library("cupy")
    driver, context = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()

    # A new thread has no card, so that one card is enough to show a change.
    def contexts():
        flow = tr.Simulation(channel(), device="cuda", quiet=True)
        solver = tr.SpeciesSolver(tr.Mesh.box(4), ["a"], device="cuda")
        calls = [tr.devices, flow.step, flow.result, lambda: solver.step(time=1), lambda: tr.stencil(VALUES, CROSS)]
        calls += [lambda: tr.poisson(VALUES, boundary="all=fixed:0"), lambda: tr.random.Streams(seed=1).uniform(9)]
        for call in calls:
            call()
            assert driver.cuCtxGetCurrent(ctypes.byref(context)) == 0
            yield context.value

    with ThreadPoolExecutor() as pool:
        assert pool.submit(list, contexts()).result() == [None] * 7


def test_an_array_on_the_gpu_is_refused_where_the_host_needs_it(library):
    with pytest.raises(tr.InputError, match="needed on cpu; copy it there"):
        tr.stencil(library.put(VALUES), CROSS, device="cpu")
    with pytest.raises(tr.InputError, match="copy it there"):
        tr.pores(library.put(VALUES), voxel=1e-6)


def test_a_tensor_on_the_host_comes_back_as_one():
    torch = pytest.importorskip("torch")
    given = torch.tensor(VALUES, dtype=torch.float32, requires_grad=True)
    assert torch.equal(tr.stencil(given, [[2.0]]), 2 * given)
    assert isinstance(tr.poisson(given, boundary="all=fixed:0").fields["solution"], torch.Tensor)

"""Times one pass of ndimage.correlate, SciPy's on one core and CuPy's if it is installed, and then Tailrace's."""

import importlib.util
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from types import ModuleType

import numpy as np
from scipy import ndimage


def peer_rate(xp: ModuleType, correlate: Callable[..., object], shape: tuple[int, ...], calls: int) -> float:
    """Billions of cells a second; the median of five timings after a warm-up."""
    values = xp.random.random(shape).astype(np.float32)
    out = xp.empty_like(values)
    weights = xp.asarray(0.1 * ndimage.generate_binary_structure(len(shape), 1), dtype=np.float32)
    times = []
    for _ in range(6):
        start = time.perf_counter()
        for _ in range(calls):
            correlate(values, weights, output=out, mode="mirror")
        float(out.flat[0])  # waits for a GPU
        times.append(time.perf_counter() - start)
    return float(calls * values.size / statistics.median(times[1:]) / 1e9)


def compare(program: str, device: str, peer: str, xp: ModuleType, correlate: Callable[..., object]) -> None:
    command = [program, "bench", "stencil", "--json", "--device", device, "--threads", "1"]
    for result in json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout):
        line = f"{result['case']:<52} {result['rate']:8.4g} GLUPS  {result['copy_limit_ratio']:.2f} × the copy limit"
        if ", 1 step" in result["case"]:
            shape = tuple(int(size) for size in result["case"].split()[0].split("x"))
            rate = peer_rate(xp, correlate, shape, 1 if device == "cpu" else 10)
            line += f"  {result['rate'] / rate:.1f} × {peer} ({rate:.3g})"
        print(line, flush=True)


def main() -> None:
    program = sys.argv[1] if len(sys.argv) > 1 else "build/tailrace"
    compare(program, "cpu", "SciPy", np, ndimage.correlate)
    if importlib.util.find_spec("cupy"):
        import cupy
        from cupyx.scipy.ndimage import correlate

        compare(program, "cuda", "CuPy", cupy, correlate)


if __name__ == "__main__":
    main()

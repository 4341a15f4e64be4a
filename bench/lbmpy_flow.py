"""Times lbmpy's vectorised TRT kernels, and then Tailrace's tunnel, in single precision.

usage: lbmpy_flow.py PROGRAM flow2d|flow3d

lbmpy gets every advantage: an empty box without boundaries, constants compiled in, its cheaper incompressible
equilibrium, and the best of its streaming patterns and kinds of store.
"""

import json
import math
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import lbmpy
import numpy as np
import pystencils as ps
from lbmpy.advanced_streaming import get_timesteps

SIZES = {"flow2d": (4096, 4096), "flow3d": (256, 192, 192)}
VARIANTS = [("pull", True), ("pull", False), ("push", False), ("aa", False), ("esotwist", False), ("esopull", False)]


def build(size: tuple[int, ...], pattern: str, streaming_stores: bool, threads: int) -> list[Callable[[], None]]:
    """Two steps, an even and an odd one, each bound to its arrays."""
    stencil = lbmpy.LBStencil(lbmpy.Stencil.D2Q9 if len(size) == 2 else lbmpy.Stencil.D3Q19)
    data = ps.create_data_handling(size, default_layout="fzyx")
    in_place = pattern not in ("pull", "push")
    names = ["src"] if in_place else ["src", "dst"]
    fields = [data.add_array(name, values_per_cell=stencil.Q, dtype="float32", alignment=64) for name in names]
    arrays = [data.cpu_arrays[name] for name in names]
    for array in arrays:
        array[...] = 1e-3 * np.random.default_rng(0).random((size[0] + 2, *[1] * (len(size) - 1), stencil.Q))

    config = ps.CreateKernelConfig(target=ps.Target.CurrentCPU, default_dtype="float32")
    config.cpu.openmp.enable = threads > 1
    config.cpu.openmp.num_threads = threads
    config.cpu.vectorize.enable = True
    config.cpu.vectorize.assume_inner_stride_one = True
    config.cpu.vectorize.assume_aligned = streaming_stores
    config.cpu.vectorize.use_nontemporal_stores = streaming_stores
    optimisation = lbmpy.LBMOptimisation(
        symbolic_field=fields[0], symbolic_temporary_field=None if in_place else fields[1], cse_global=True
    )

    def bind(parity: int) -> Callable[[], None]:
        timesteps = get_timesteps(pattern)
        method = lbmpy.LBMConfig(
            stencil=stencil,
            method=lbmpy.Method.TRT,
            relaxation_rate=1.6,
            streaming_pattern=pattern,
            timestep=timesteps[parity % len(timesteps)],
        )
        rule = lbmpy.create_lb_update_rule(lbm_config=method, lbm_optimisation=optimisation, config=config)
        kernel = ps.create_kernel(rule, config).compile()
        arguments = dict(zip(names, arrays[::-1] if parity else arrays, strict=True))
        return lambda: kernel(**arguments)

    return [bind(0), bind(1)]


def glups(steps: list[Callable[[], None]], cells: int) -> float:
    """The median of five timings, after a warm-up."""
    seconds = []
    for _ in range(6):
        start = time.perf_counter()
        for step in 2 * steps:
            step()
        seconds.append(time.perf_counter() - start)
    return 2 * len(steps) * cells / statistics.median(seconds[1:]) / 1e9


def main() -> None:
    tailrace = Path(sys.argv[1]).resolve()
    benchmark, cores = sys.argv[2], len(os.sched_getaffinity(0))
    size = SIZES[benchmark]
    best: dict[int, float] = {}
    for threads in sorted({1, cores} if len(size) == 2 else {cores}):
        for pattern, streaming_stores in VARIANTS:
            rate = glups(build(size, pattern, streaming_stores, threads), math.prod(size))
            best[threads] = max(best.get(threads, 0), rate)
            stores = ", streaming stores" if streaming_stores else ""
            print(f"lbmpy {pattern}{stores}, {threads} thread(s): {rate:.3f} GLUPS", flush=True)

    output = subprocess.check_output([tailrace, "bench", benchmark, "--device", "cpu", "--json"])
    for result in json.loads(output):
        line = f"Tailrace {result['case']}: {result['rate']:.3f} GLUPS, {result['copy_limit_ratio']:.2f} x copy limit"
        for threads, rate in best.items():
            if re.match(rf"{'x'.join(map(str, size))} (D3Q19 )?trt single, {threads} thread", result["case"]):
                line += f", {result['rate'] / rate:.2f} x lbmpy's best"
        if "kernel_ratio" in result:
            line += f", {result['kernel_ratio']:.0%} of the kernel's rate"
        print(line)


if __name__ == "__main__":
    main()

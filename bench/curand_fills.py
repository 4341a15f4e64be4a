"""Times cuRAND's fills through CuPy, if that is installed, and then Tailrace's."""

import importlib.util
import json
import subprocess
import sys
import time

VALUES = 1 << 28


def curand_rate(generator: str, variate: str) -> float:
    """Billions of single-precision values a second; the best of five stretches, as for Tailrace."""
    import cupy
    from cupy_backends.cuda.libs import curand

    kinds = {"mt607": curand.CURAND_RNG_PSEUDO_MTGP32, "philox": curand.CURAND_RNG_PSEUDO_PHILOX4_32_10}
    handle = curand.createGenerator(kinds[generator])
    out = cupy.empty(VALUES, dtype=cupy.float32)
    fills, times = 20, []
    for _ in range(5):
        start = time.perf_counter()
        for _ in range(fills):
            if variate == "normal":
                curand.generateNormal(handle, out.data.ptr, VALUES, 0, 1)
            else:
                curand.generateUniform(handle, out.data.ptr, VALUES)
        cupy.cuda.Device().synchronize()
        times.append(time.perf_counter() - start)
    curand.destroyGenerator(handle)
    return fills * VALUES / min(times) / 1e9


def main() -> None:
    if not importlib.util.find_spec("cupy"):
        print("CuPy is not installed, so cuRAND is not timed.")
        return
    program = sys.argv[1] if len(sys.argv) > 1 else "build/tailrace"
    command = [program, "bench", "random", "--json", "--device", "cuda"]
    for result in json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout):
        generator, variate = result["case"].replace(",", "").split()[:2]
        line = f"{result['case']:<40} {result['rate']:8.4g} {result['unit']}"
        line += f"  {result['copy_limit_ratio']:.2f} × the copy limit"
        if variate != "exponential":
            rate = curand_rate(generator, variate)
            line += f"  {result['rate'] / rate:.2f} × {'MTGP32' if generator == 'mt607' else 'Philox'} ({rate:.4g})"
        print(line, flush=True)


if __name__ == "__main__":
    main()

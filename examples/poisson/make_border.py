"""Writes border.npy.gz, the fixed values of border.toml. It needs NumPy."""

import gzip
from pathlib import Path

import numpy as np

fixed = (np.arange(512 * 512) % 13).reshape(512, 512).astype(np.float16)
fixed[2:511, 2:511] = np.nan
with gzip.GzipFile(Path(__file__).with_name("border.npy.gz"), "wb", mtime=0) as file:
    np.save(file, fixed)

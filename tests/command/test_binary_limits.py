"""A header that is beyond the limits, or promises more than its file holds, is refused within a gigabyte."""

import gzip
import io
import struct
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from running import refusal


def small(kind, mode="L", **options):
    file = io.BytesIO()
    Image.new(mode, (8, 8)).save(file, kind, **options)
    return file.getvalue()


def png(width, height, data=b""):
    def chunk(name, content):
        return struct.pack(">I", len(content)) + name + content + struct.pack(">I", zlib.crc32(name + content))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(data, 1)) + chunk(b"IEND", b"")


def jpeg(side):
    return small("JPEG").replace(b"\xc0\0\x0b\x08\0\x08\0\x08", b"\xc0\0\x0b\x08" + struct.pack(">HH", side, side))


def tiff(side, mode, compression):
    content = small("TIFF", mode, compression=compression)
    for tag in [256, 257, 278]:
        content = content.replace(struct.pack("<HHII", tag, 3, 1, 8), struct.pack("<HHII", tag, 4, 1, side))
    return content


def npy(*shape):
    file = io.BytesIO()
    np.lib.format.write_array_header_1_0(file, {"descr": "|u1", "fortran_order": False, "shape": shape})
    return file.getvalue()


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: png(19_000, 19_000), "too short for 19000 × 19000 pixels"),
        (lambda: png(12_000, 12_000, bytes(1501 * 12_000)), "reading it needs"),
        (lambda: jpeg(19_000), "too short for 19000 × 19000 pixels"),
        (lambda: tiff(19_000, "L", "tiff_lzw"), "truncated or damaged"),
        (lambda: tiff(2_000, "1", "group4"), "truncated or damaged"),
        (lambda: png(30_000, 30_000), "too large, at 30000 × 30000 pixels"),
        (lambda: png(2_000_000, 1), "a million a side"),
        (lambda: npy(19_000, 19_000), "ends before its shape (19000, 19000)"),
        (lambda: npy(*[1] * 65) + b"\0", "damaged"),
    ],
)
def test_pictures(make, words):
    Path("file").write_bytes(make())
    assert words in refusal("tunnel", "file", "--reynolds", 20)
    assert words in refusal("pores", "--voxel", "1um", "file")


def test_packed_arrays():
    # Enough bytes that they could unpack to the promised gigabyte.
    content = npy(1000, 1000, 1000) + np.random.default_rng(4).bytes(10**6)
    Path("a.npy.gz").write_bytes(gzip.compress(content, 1))
    with zipfile.ZipFile("a.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("scan.npy", content)
    assert "a.npy.gz: the shape (1000, 1000, 1000) needs at least" in refusal("poisson", "--source", "a.npy.gz")
    assert "ends before its shape" in refusal("pores", "--voxel", "1um", "a.npz")


def test_a_raw_file_is_not_unpacked_far_beyond_its_shape():
    Path("a.raw.gz").write_bytes(gzip.compress(bytes(10**7)) * 1000)
    assert "holds far more bytes when unpacked" in refusal("pores", "--voxel", "1um", "a.raw.gz", "--shape", "10x10x10")
    assert "holds far fewer bytes when unpacked" in refusal(
        "pores", "--voxel", "1um", "a.raw.gz", "--shape", "9000x9000x9000"
    )

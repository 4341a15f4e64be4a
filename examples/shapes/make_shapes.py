"""Writes the STL files of this folder: python3 examples/shapes/make_shapes.py"""

import math
import struct
from pathlib import Path

Point = tuple[float, float, float]
Triangle = tuple[Point, Point, Point]


def quad(a: Point, b: Point, c: Point, d: Point) -> list[Triangle]:
    return [(a, b, c), (a, c, d)]


def sphere(levels: int) -> list[Triangle]:
    """Of radius 1: an octahedron whose faces are quartered again and again."""

    def middle(a: Point, b: Point) -> Point:
        x, y, z = (p + q for p, q in zip(a, b, strict=True))
        length = math.hypot(x, y, z)
        return (x / length, y / length, z / length)

    faces: list[Triangle] = []
    for x, y, z in ((x, y, z) for x in (1, -1) for y in (1, -1) for z in (1, -1)):
        a, b, c = (x, 0, 0), (0, y, 0), (0, 0, z)
        faces.append((a, b, c) if x * y * z > 0 else (a, c, b))
    for _ in range(levels):
        finer: list[Triangle] = []
        for p, q, r in faces:
            pq, qr, rp = middle(p, q), middle(q, r), middle(r, p)
            finer += [(p, pq, rp), (pq, q, qr), (rp, qr, r), (pq, qr, rp)]
        faces = finer
    return faces


def circle(radius: float, sides: int) -> list[tuple[float, float]]:
    """Anticlockwise from 45°, and closed by its first point."""
    angles = [math.pi / 4 + 2 * math.pi * (i % sides) / sides for i in range(sides + 1)]
    return [(radius * math.cos(angle), radius * math.sin(angle)) for angle in angles]


def pipe(radius: float, length: float, sides: int) -> list[Triangle]:
    """Along x, with a lid at each end."""
    faces: list[Triangle] = []
    rim = circle(radius, sides)
    for p, q in zip(rim, rim[1:], strict=False):
        faces += quad((0, *p), (0, *q), (length, *q), (length, *p))
        faces += [((0, 0, 0), (0, *q), (0, *p)), ((length, 0, 0), (length, *p), (length, *q))]
    return faces


def duct_with_cylinder(sides: int) -> list[Triangle]:
    """The fluid of Schäfer and Turek's 3D-1Z, in millimetres."""
    depth = 410
    corners = [(2500, 410), (0, 410), (0, 0), (2500, 0), (2500, 410)]
    rim = [(500 + x, 200 + y) for x, y in circle(50, sides)]
    faces: list[Triangle] = []
    front: list[tuple[tuple[float, float], ...]] = []
    for k in range(4):
        faces += quad((*corners[k], 0), (*corners[k + 1], 0), (*corners[k + 1], depth), (*corners[k], depth))
        arc = rim[k * sides // 4 : (k + 1) * sides // 4 + 1]
        front.append((corners[k], corners[k + 1], arc[sides // 8]))
        for i, (p, q) in enumerate(zip(arc, arc[1:], strict=False)):
            faces += quad((*q, 0), (*p, 0), (*p, depth), (*q, depth))
            front.append((corners[k if i < sides // 8 else k + 1], q, p))
    for a, b, c in front:
        faces += [((*a, depth), (*b, depth), (*c, depth)), ((*a, 0), (*c, 0), (*b, 0))]
    return faces


def write(name: str, faces: list[Triangle]) -> None:
    """Binary, with the normals left for the reader to work out."""
    body = b"".join(struct.pack("<12fH", 0, 0, 0, *a, *b, *c, 0) for a, b, c in faces)
    (Path(__file__).parent / name).write_bytes(name.encode().ljust(80) + struct.pack("<I", len(faces)) + body)


if __name__ == "__main__":
    write("sphere.stl", sphere(4))
    write("pipe.stl", pipe(2, 40, 128))
    write("duct_with_cylinder.stl", duct_with_cylinder(128))

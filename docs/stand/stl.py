"""Reads and writes STL files. A mesh is a list of triangles, each of three corners."""

import math
import re
import struct

# A title and a count, and then for each triangle its normal, its corners and two spare bytes.
HEADER, FACET = struct.Struct("<80sI"), struct.Struct("<12f2x")


def from_text(text):
    corners = [tuple(map(float, line.split())) for line in re.findall(r"vertex (.*)", text)]
    return list(zip(corners[::3], corners[1::3], corners[2::3], strict=True))


def to_binary(title, mesh):
    """The triangles are sorted, so that the same mesh always gives the same file."""
    turned = (min((a, b, c), (b, c, a), (c, a, b)) for a, b, c in mesh)
    facets = (FACET.pack(*normal((a, b, c)), *a, *b, *c) for a, b, c in sorted(turned))
    return HEADER.pack(title.encode(), len(mesh)) + b"".join(facets)


def from_binary(content):
    """The title and the mesh."""
    title, count = HEADER.unpack_from(content)
    mesh = [(facet[3:6], facet[6:9], facet[9:]) for facet in FACET.iter_unpack(content[HEADER.size :])]
    if len(mesh) != count:
        raise ValueError(f"The file has {len(mesh)} triangles, and should have {count}.")
    return title.rstrip(b"\0").decode(), mesh


def normal(triangle):
    """The way that it faces, one unit long. A triangle with no area faces nowhere."""
    a, b, c = triangle
    (ux, uy, uz), (vx, vy, vz) = ([to - start for start, to in zip(a, end, strict=True)] for end in (b, c))
    across = (uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx)
    return tuple(part / (math.hypot(*across) or 1) for part in across)

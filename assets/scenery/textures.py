"""The worlds' floor textures. Each is an array of sRGB colours that tiles."""

import numpy as np
from scipy.ndimage import gaussian_filter
from scipy.spatial import cKDTree

from .shapes import mix, ramp, rgb

SIDE = 256
random = np.random.default_rng(3)
V, U = (np.mgrid[:SIDE, :SIDE] + 0.5) / SIDE


def grain(down, across):
    """Noise blurred over this many pixels, with a deviation of 1."""
    field = gaussian_filter(random.normal(size=(SIDE, SIDE)), (down, across), mode="wrap")
    return (field - field.mean()) / field.std()


def inset(coordinate, count):
    """In pixels, to the nearest of `count` evenly spaced lines."""
    return np.abs((coordinate * count + 0.5) % 1 - 0.5) * SIDE / count


def cells(count, jitter):
    """Irregular cells: which one each pixel is in, and how many pixels from its edge."""
    sites = (np.mgrid[:count, :count].reshape(2, -1).T + 0.5 + random.uniform(-jitter, jitter, (count**2, 2))) / count
    distance, index = cKDTree(sites % 1, boxsize=1).query(np.stack([U, V], -1), 2)
    return index[..., 0], (distance[..., 1] - distance[..., 0]) * SIDE / 2


def light(color, amount):
    return color * (1 + amount)[..., None]


def lawn():
    mown = mix("#62b83c", "#8ed84e", (U < 0.5) ^ (V < 0.5))
    grass = light(mown, 0.028 * grain(2, 0.7) + 0.016 * grain(10, 10))
    near = cKDTree(random.random((7, 2)), boxsize=1).query(np.stack([U, V], -1))[0] * SIDE
    return mix(mix(grass, "#fffef0", 3 - near), "#ffd23a", 1.6 - near)


def hedge():
    index, edge = cells(14, 0.5)
    return light(mix("#2c8a3c", "#63bf48", random.random(196)[index]), -0.22 * np.exp(-edge / 1.6))


def planks(dark, pale):
    row = (V * 6).astype(int)
    wood = light(mix(dark, pale, np.array([0.2, 0.9, 0.5, 1, 0.1, 0.7])[row]), 0.035 * grain(0.8, 22))
    butt = inset(U + row * 0.37, 1)
    nails = np.hypot(butt - 7, inset(V + 1 / 24, 12))
    return mix(
        light(wood, -0.13 * np.exp(-inset(V, 6) / 3)),
        rgb(dark) * 0.5,
        np.maximum(1.7 - np.minimum(inset(V, 6), butt * 1.4), 1.8 - nails),
    )


def paving():
    index, edge = cells(5, 0.33)
    stones = light(
        ramp(["#f2c878", "#ffe6a8", "#f7d898", "#f0b878"], random.random(25)[index]),
        0.012 * grain(2, 2) - 0.1 * np.exp(-edge / 4),
    )
    return mix(stones, "#b08c54", 2 - edge)


def tiles(dark, pale, motif):
    """Glazed tiles in a checker, with a diamond where four meet."""
    column, row = (U * 4).astype(int), (V * 4).astype(int)
    edge, corner = np.minimum(inset(U, 4), inset(V, 4)), inset(U, 2) + inset(V, 2)
    glaze = light(
        mix(dark, pale, (column + row) % 2 * 0.75 + 0.25 * random.random((4, 4))[row, column]),
        0.014 * grain(7, 7) - 0.1 * np.exp(-edge / 3),
    )
    return mix(mix(glaze, "#fff4e0", np.maximum(1.6 - edge, 19 - corner)), motif, 16 - corner)


def sand():
    ripples = np.sin(2 * np.pi * (7 * V + U + 0.2 * grain(16, 16)))
    return light(mix("#f2cc8c", "#ffe4ac", 0.55 + 0.4 * ripples), 0.014 * grain(0.6, 0.6))


def panels(dark, pale, line):
    """Dark plates in a checker, with lit seams and a cross where they meet."""
    across, down = inset(U, 2), inset(V, 2)
    edge = np.minimum(across, down)
    plate = light(mix(dark, pale, (U < 0.5) ^ (V < 0.5)), 0.02 * grain(0.6, 14) + 0.22 * (1.2 - np.abs(edge - 14)).clip(0, 1))
    cross = np.minimum(2.6 - edge, 15 - np.maximum(across, down))
    return mix(plate, line, np.maximum(0.5 * np.exp(-edge / 2.5), cross))


def textures():
    orchard = {"lawn": lawn(), "hedge": hedge(), "planks": planks("#c8884a", "#e8b470"), "paving": paving()}
    lagoon = {"driftwood": planks("#c89870", "#f0d0a4"), "sand": sand()}
    lagoon |= {"tiles": tiles("#dcc094", "#fbeed2", "#1f9cb0"), "terracotta": tiles("#e8604c", "#ff9460", "#ffd257")}
    orbit = {
        "blue": panels("#141a40", "#232e66", "#4fd8ff"),
        "violet": panels("#24123f", "#3d1f66", "#ff6fd0"),
        "amber": panels("#2a1c28", "#46302c", "#ffb84a"),
    }
    return orchard | lagoon | orbit

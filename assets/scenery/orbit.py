"""Orbit: planets and hardware, above the curve of a blue world."""

import numpy as np
import trimesh

from .shapes import blob, both_sides, box, join, lathe, mix, noise, paint, place, ramp, sectors, stick, toward

SUN = trimesh.util.unitize((0.75, 0.45, 0.5))
HULL, DARK, PANEL = "#dfe6f5", "#4a5478", "#2f5fe0"


def globe(surface, rows=14, sides=24):
    """A ball of radius 1 with its night side painted in."""
    latitude = np.linspace(-np.pi / 2, np.pi / 2, rows + 1)
    shaded = lambda at: mix(surface(at) * (0.3, 0.27, 0.5), surface(at), 0.5 + 0.9 * at @ SUN)
    return lathe(np.c_[np.cos(latitude), np.sin(latitude)], sides, shaded)


def giant():
    bands = ["#b8506a", "#f08a5c", "#ffd9a0", "#e8704f", "#ffc27a", "#fff0cc", "#e0705c", "#ffb070", "#b8506a"]
    rings = [
        lathe([(outer, 0), (inner, 0)], 40, color)
        for outer, inner, color in [(1.55, 1.3, "#a87890"), (1.9, 1.58, "#f5cfa8"), (2.2, 2, "#b890b0")]
    ]
    return place(join(globe(lambda at: ramp(bands, 0.5 + at[..., 1] / 2), 18), both_sides(join(*rings))), pitch=16, roll=18)


def moon(low, high, seed):
    return globe(lambda at: mix(low, high, 0.5 + 0.7 * noise(at, 3, seed)), 10, 18)


def home():
    """The cap of a planet straight below, with a rim of air. Only the stage's side of it is ever seen."""

    def surface(at):
        ground = ramp(
            ["#0a1f66", "#0f3590", "#1450b0", "#1a68b0", "#1f7f90"], 0.42 + 0.55 * noise(at, 0.007, 2) + 0.2 * noise(at, 0.02, 8)
        )
        clouded = mix(ground, "#a8c4f0", 0.8 * (noise(at * (1, 1, 2), 0.008, 4) + 0.5 * noise(at, 0.025, 6) - 0.45))
        return mix(clouded * 0.8, "#58b8ff", (np.hypot(at[..., 0], at[..., 2]) / 1100) ** 5)

    cap = lathe([(radius, -260 - radius**2 / 16000) for radius in np.linspace(1100, 0, 19)], 56, surface)
    edge = -260 - 1100**2 / 16000
    air = lathe(
        [(1100, edge + 60), (1100, edge + 16), (1100, edge + 4), (1100, edge)],
        56,
        lambda at: ramp(["#c8f4ff", "#2f70e0", "#20389a", "#1b2678", "#191c60"], ((at[..., 1] - edge) / 60) ** 0.7),
    )
    return join(cap, air)


def asteroid():
    return blob(
        (1.25, 0.9, 1), lambda at: mix("#3c3660", "#a89cc8", 0.5 + 0.4 * at[..., 1] + 0.2 * noise(at, 3, 1)), 1, 0.24, 0.05
    )


def satellite():
    wing = join(*[box((1.5, 2.2, 0.08), PANEL, (2.2 + 1.65 * n, -1.1, 0)) for n in range(3)])
    dish = both_sides(lathe([(0, 1.1), (0.7, 1.3), (1.2, 1.8)], 8, HULL))
    body = lathe([(0, -1.3), (0.8, -1.1), (0.8, 0.2), (0.8, 1), (0, 1.1)], 6, [DARK, "#ffc84a", HULL, DARK])
    return join(
        body,
        dish,
        stick((0, 1.1, 0), (0, 2.6, 0), 0.05, HULL),
        stick((-6, 0, 0), (6, 0, 0), 0.09, HULL),
        wing,
        place(wing, turn=180),
    )


def station():
    """A wheel of radius 10 about the Y axis."""
    rim = lathe(
        [(9, -0.7), (10.4, -0.9), (10.9, -0.25), (10.9, 0.25), (10.4, 0.9), (9, 0.7), (9, -0.7)],
        20,
        [HULL, HULL, "#5ff2ff", HULL, HULL, DARK],
        speckle=0.04,
    )
    hub = lathe([(0, -5), (0.7, -3), (1.8, -1.4), (1.8, 1.4), (0.7, 3), (0, 7)], 8, [DARK, HULL, "#ff5fa8", HULL, DARK])
    return join(rim, hub, *[stick((0, 0, 0), toward(turn, 9.2), 0.4, HULL) for turn in range(0, 360, 72)])


def rocket():
    body = lathe(
        [(0, 0.8), (0.9, 0.6), (0.7, 1.5), (1.4, 3.5), (1.5, 6), (1.35, 7), (1.1, 8.2), (0, 10.8)],
        10,
        [DARK, DARK, HULL, HULL, "#5ff2ff", HULL, "#ff4f7a"],
    )
    fin = both_sides(
        paint([[(0.8, 1.6, 0), (2.8, 0, 0), (2.6, 2.6, 0)], [(0.8, 1.6, 0), (2.6, 2.6, 0), (1.3, 4.6, 0)]], "#ff4f7a")
    )
    return join(body, *[place(fin, turn=turn) for turn in range(45, 360, 90)])


def models():
    planets = [
        place(giant(), toward(24, 900, 10), 135),
        place(moon("#5fd8c0", "#e0fff0", 1), toward(-27, 900, 70), 44),
        place(moon("#8f5fe0", "#ff9ad8", 2), toward(-88, 900, -20), 120),
        place(moon("#8890b8", "#f0f0ff", 3), toward(104, 900, 40), 70),
        place(moon("#d8483c", "#ffb070", 4), toward(-168, 900, 0), 95),
    ]
    lit = {"asteroid": asteroid(), "satellite": satellite(), "station": station(), "rocket": rocket()}
    return lit, {"horizon": sectors(home(), 8) + planets}

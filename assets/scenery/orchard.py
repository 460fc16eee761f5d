"""The Orchard: fruit trees and farms on islands that float above a patchwork of fields."""

import numpy as np

from .shapes import (
    bake,
    bead,
    blob,
    both_sides,
    box,
    join,
    lathe,
    mix,
    noise,
    paint,
    place,
    quads,
    ramp,
    random,
    rgb,
    sectors,
    stick,
    toward,
)

# These two follow the sky in levels/worlds/orchard.ron.
SUN, HAZE = (0.45, 0.8, 0.4), "#cfeaff"
BARK, CREAM, RED = "#8a5a36", "#fff6dc", "#e2493b"
APPLE, ORANGE, BLOSSOM = ("#2f8f3e", "#9be052", "#f03a34"), ("#1f7f4a", "#6fcf5a", "#ffa01e"), ("#e8799f", "#ffe0ea", "#ffffff")


def leaves(dark, light):
    return lambda at: mix(dark, light, 0.5 + 0.55 * at[..., 1])


def tree(dark, light, fruit):
    parts = [lathe([(0.5, -0.3), (0.27, 0.4), (0.22, 2.4)], 6, BARK, 0.06, 0.05)]
    for centre, size, detail in [
        ((0, 3.6, 0), 1.65, 1),
        (toward(20, 1.35, 2.8), 1.15, 0),
        (toward(140, 1.3, 2.9), 1.2, 0),
        (toward(260, 1.3, 2.7), 1.1, 0),
    ]:
        parts.append(place(blob(size, leaves(dark, light), detail, 0.1, 0.025), centre, (1, 0.88, 1), random.uniform(0, 90)))
        for n in range(3 + 3 * detail):
            out = toward(np.degrees(np.arctan2(-centre[0], -centre[2])) + (n - 1) * 62, 1, random.uniform(-0.4, 0.6))
            parts.append(place(bead(0.21, fruit), centre + out / np.linalg.norm(out) * size * 0.93))
    return join(*parts)


def poplar():
    crown = lathe(
        [(0, 0.7), (0.85, 1.6), (0.95, 3), (0.55, 5), (0, 6.6)],
        6,
        lambda at: mix("#24794a", "#8fd45a", at[..., 1] / 6.6),
        0.06,
        0.03,
    )
    return join(stick((0, -0.2, 0), (0, 1.2, 0), 0.18, BARK), crown)


def flowers():
    bush = place(blob(0.6, leaves("#2f8f3e", "#86d850"), 0, 0.15, 0.03), (0, 0.3, 0), (1.2, 0.85, 1))
    colors = ["#ffffff", "#ffd83a", "#ff7fa8"]
    return join(bush, *[place(bead(0.11, colors[n % 3]), toward(n * 137, 0.2 + 0.075 * n, 0.78 - 0.065 * n)) for n in range(6)])


def crag(sides=11):
    """The rock under an island of radius 5, hanging from height 0."""
    profile = [(0, -7.2), (1.2, -5.6), (2.1, -4.9), (2.8, -3.2), (4, -2.4), (4.3, -1.1), (4.8, 0)]
    strata = ["#8a7590", "#9c7f80", "#b98a66", "#a8744e", "#d3a06a", "#b07a4c"]
    spurs = [
        place(lathe([(0, -3), (0.9, -1.2), (1.3, 1)], 5, strata[1:3], 0.1, 0.05), toward(turn, 2.7, -2.2))
        for turn in (30, 170, 270)
    ]
    return join(lathe(profile, sides, strata, 0.05, 0.045), *spurs)


def island(sides=11):
    turf = lathe(
        [(4.2, -0.8), (5.25, -0.65), (5.3, -0.25), (4.8, 0), (2.6, 0.05), (0, 0.1)],
        sides + 3,
        ["#3c8a38", "#4fae3f", "#6cc846", "#84d64e", "#92dc56"],
        0.035,
        0.02,
    )
    return join(place(crag(sides), (0, -0.6, 0)), turf)


def barn():
    gable = np.array([(-2.3, 2.3), (-1.5, 3.8), (0, 4.5), (1.5, 3.8), (2.3, 2.3)])
    roof = np.array([[(x * 1.08, y + 0.08, z) for x, y in gable] for z in (3, -3)])
    end = paint([[(0, 2.3, 2.7), (*b, 2.7), (*a, 2.7)] for a, b in zip(gable, gable[1:])], RED)
    front = join(
        end,
        box((2.1, 2.1, 0.1), CREAM, (0, 0, 2.7)),
        box((1.7, 1.9, 0.1), "#8f2f28", (0, 0, 2.75)),
        box((0.8, 0.8, 0.1), CREAM, (0, 2.8, 2.7)),
    )
    silo = lathe([(1.1, 0), (1.1, 4.6), (1.2, 4.6), (0.8, 5.4), (0, 5.8)], 8, [CREAM, "#5f7396", "#7f93b6", "#7f93b6"])
    return join(
        box((4.4, 2.4, 5.4), RED),
        both_sides(paint(quads(roof), "#5f7396")),
        front,
        place(front, turn=180),
        place(silo, (3.4, 0, -1)),
    )


def mill():
    """Its sails turn about (0, 7.2, 2)."""
    profile = [(2.2, 0), (2.05, 1.3), (1.75, 3.4), (2.5, 3.5), (2.5, 3.7), (1.7, 3.7), (1.3, 7), (1.7, 7), (1.25, 8.3), (0, 9.3)]
    tower = lathe(profile, 8, ["#b9ab9c", CREAM, BARK, BARK, "#c99458", CREAM, RED, RED, RED], speckle=0.015)
    return join(place(tower, turn=22.5), box((0.9, 1.6, 0.4), BARK, (0, 0, 1.9)), box((0.5, 0.7, 0.3), "#4f86b8", (0, 4.8, 1.35)))


def sails():
    sail = join(
        box((0.16, 5, 0.16), BARK),
        *[box((1.15, 0.85, 0.05), color, (0.65, 1.2 + 0.95 * n, 0)) for n, color in enumerate([CREAM] * 3 + [RED])],
    )
    return join(bead(0.45, BARK), *[place(sail, roll=90 * n) for n in range(4)])


def balloon():
    def gores(at):
        x, _, z = at.mean(1).T
        return np.array([rgb(color) for color in (RED, CREAM, "#ffc23a", CREAM)])[(np.arctan2(z, x) / np.pi * 6 % 4).astype(int)][
            :, None
        ]

    envelope = lathe([(0.6, 2), (2, 3.7), (3, 5.4), (3.2, 6.8), (2.7, 8.2), (1.5, 9.2), (0, 9.5)], 12, gores)
    return join(
        envelope,
        box((1.1, 0.8, 1.1), "#a8743c"),
        *[stick(toward(turn, 0.7, 0.8), toward(turn, 0.6, 2.1), 0.04, BARK, 3) for turn in range(45, 360, 90)],
    )


def cloud(detail=1):
    puffs = [((0, 0.5, 0), 3), ((3.2, 0, 0.6), 2.2), ((-3.1, 0, -0.4), 2.3), ((5.4, -0.4, 0), 1.4), ((-0.6, -0.2, 2.4), 1.9)]
    shape = join(*[place(blob(size, CREAM, detail if size > 2 else 0, 0.05), at) for at, size in puffs])
    shape[..., 1] = np.maximum(shape[..., 1], 0.25 * shape[..., 1] - 0.4)
    return bake(paint(shape, lambda at: mix("#d3e2fa", "#ffffff", 0.35 + at[..., 1] / 2.5)), SUN, "#e6eefc")


def land():
    """Fields, lakes and woods far below, which rise to a ring of mountains."""
    depth, reach, cells = 120, 1000, 28
    along = np.linspace(-1, 1, cells + 1)
    x, z = np.meshgrid(*[reach * along * (0.45 + 0.55 * along**2) * way for way in (1, -1)])
    grid = np.stack([x, 0 * x, z], -1) + random.uniform(-11, 11, (*x.shape, 3)) * (1, 0, 1)
    grid[..., 1] = -depth + 9 * noise(grid, 0.008, 3)
    crops = np.array([rgb(color) for color in ("#6cbf4a", "#8fd25a", "#4fa548", "#e8d468", "#b4d860", "#5cb45a")])
    fields = quads(grid)
    colors = crops[random.integers(len(crops), size=cells**2)].repeat(2, 0)
    colors[noise(fields.mean(1), 0.005, 5) > 0.75] = rgb("#4aa8e8")
    fields = paint(fields, lambda _: colors[:, None])
    spots = [at for at in fields[::2, 0, :3] if np.hypot(at[0], at[2]) < 520 and noise(at, 0.005, 5) < 0.4]
    woods = [place(lathe([(6, 0), (0, 13)], 3, "#4fae50"), at, random.uniform(0.7, 1.4), random.uniform(0, 120)) for at in spots]
    snowy = lambda at: ramp(["#5fa860", "#5f94a0", "#7f92c4", "#ffffff"], at.mean(1, keepdims=True)[..., 1] * 1.15)
    peak = lambda: lathe([(1, 0), (0.62, 0.3), (0.4, 0.62), (0.2, 0.8), (0, 1)], 6, snowy, 0.13)
    peaks = [
        place(
            peak(),
            toward(n * 15 + random.uniform(-5, 5), 950 + 120 * (n % 2), -depth - 10),
            (230, random.uniform(120, 200) + 45 * (n % 2), 230),
            n * 40,
        )
        for n in range(24)
    ]
    shape = join(fields[np.hypot(fields[:, 0, 0], fields[:, 0, 2]) < reach], *woods, *peaks)
    far, high = np.hypot(shape[..., 0], shape[..., 2]) / reach, (shape[..., 1] + depth) / 200
    return bake(shape, SUN, "#8fa0d8", HAZE, 0.36 + 0.56 * np.minimum(far, 1) - 0.5 * high.clip(0, 1))


def far_islands():
    for n in range(16):
        rock = lathe(
            [(0, -7), (2.4, -4), (4.4, -1.8), (5, -0.5), (5.2, 0), (0, 0.5)],
            7,
            ["#9c7f80", "#b98a66", "#c8965f", "#4fae3f", "#84d64e"],
            0.1,
            0.04,
        )
        crowns = [
            place(
                blob(1.4, leaves(*(BLOSSOM if (n + k) % 5 == 0 else APPLE)[:2]), 0),
                toward(k * 120 + n * 50, 2.4, 1.5),
                random.uniform(0.8, 1.2),
            )
            for k in range(3)
        ]
        distance = random.uniform(170, 300)
        shape = place(
            join(rock, *crowns),
            toward(n * 22.5 + random.uniform(-8, 8), distance, random.uniform(-30, 26)),
            random.uniform(1.8, 3.4),
        )
        yield bake(shape, SUN, "#8fa0d8", HAZE, distance / 750)


def models():
    lit = {
        "apple-tree": tree(*APPLE),
        "orange-tree": tree(*ORANGE),
        "blossom-tree": tree(*BLOSSOM),
        "poplar": poplar(),
        "flowers": flowers(),
    }
    lit |= {"crag": crag(), "island": island(), "barn": barn(), "mill": mill(), "sails": sails(), "balloon": balloon()}
    clouds = [place(cloud(0), toward(n * 137.5, 110 + 14 * n, random.uniform(-75, -35)), (4, 2.6, 4), n * 70) for n in range(14)]
    return lit, {"cloud": [cloud()], "horizon": sectors(join(land(), *far_islands(), *clouds), 8)}

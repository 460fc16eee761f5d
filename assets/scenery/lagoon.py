"""The Lagoon: palms, rocks and stilt houses at sunset. Height 0 is the waterline."""

import numpy as np

from .shapes import bake, bead, blob, both_sides, box, join, lathe, mix, paint, place, quads, ramp, sectors, stick, toward

# These two follow the sky in levels/worlds/lagoon.ron.
SUN, HAZE = (-0.45, 0.72, -0.55), "#ffb48c"
WOOD, WHITE, CORAL = "#96623c", "#fff4e0", "#f2564a"


def frond(length, droop):
    along = np.linspace(0, 1, 5)
    spine = np.stack([0 * along, length * (0.55 * along - droop * along**2), -length * along], -1)
    edge = np.array([0.06, 0.42, 0.5, 0.34, 0])[:, None] * length / 3
    leaf = quads(np.stack([spine + edge * (-1, -0.5, 0), spine, spine + edge * (1, -0.5, 0)], 1))
    return both_sides(paint(leaf, lambda at: mix("#1f8a52", "#9ad84e", -at[..., 2] / length), 0.04))


def palm():
    knots = [np.array([1.7 * share**2, 6.2 * share - 0.3, 0]) for share in np.linspace(0, 1, 7)]
    trunk = [
        stick(a, b + (b - a) * 0.1, 0.3 - 0.018 * n, ("#b98450", "#9c6a40")[n % 2], 5)
        for n, (a, b) in enumerate(zip(knots, knots[1:]))
    ]
    crown = [place(frond(3.3 - 0.5 * (n % 2), 0.85 - 0.4 * (n % 2)), knots[-1], turn=n * 45 + 10) for n in range(8)]
    return join(*trunk, *crown, *[place(bead(0.24, "#6a4428"), knots[-1] + toward(turn, 0.3, -0.2)) for turn in (0, 120, 240)])


def stone(at):
    return mix("#6f5578", "#e0a888", 0.4 + 0.6 * at[..., 1])


def foam(radius):
    return lathe([(radius, 0.06), (0, 0.08)], 10, "#e4fbf0", 0.06)


def rocks():
    boulders = [((0, 0.6, 0), (1.6, 1.7, 1.4), 1), ((1.8, 0.1, 0.6), 0.95, 0), ((-1.3, 0, 1.1), 0.7, 0)]
    return join(*[place(blob(size, stone, detail, 0.2, 0.04), at) for at, size, detail in boulders])


def stack():
    """A pillar of rock, 12 high, with a green cap."""
    profile = [(3.6, -0.5), (2.5, 1.4), (2.9, 3), (2.5, 5.5), (3, 7), (2.6, 9.5), (3, 11.2), (3.3, 11.3), (2.7, 12), (0, 12.2)]
    bands = ["#6f5578", "#a8766e", "#d9976e", "#c07f66", "#e8ac7a", "#d08f6a", "#2f7f4a", "#48a850", "#7cc858"]
    return join(lathe(profile, 8, bands, 0.08, 0.035), foam(4.1))


def sandbar():
    shore = [(7.4, 0.05), (6.5, 0.06), (6.2, 0.07), (5.4, 0.3), (3.4, 0.8), (0, 1)]
    shallows = lambda at: mix("#8ff0d8", "#1ca4c4", (np.hypot(at[..., 0], at[..., 2]) - 6.3) / 1.2)
    return place(lathe(shore, 16, [shallows, "#f4fff4", "#e8bc80", "#ffdfa0", "#ffe8b4"], 0.02, 0.008), scale=(1.15, 1, 0.9))


def hut():
    stilts = [stick(toward(turn, 2.9, -0.5), toward(turn, 2.9, 1.6), 0.17, WOOD) for turn in range(45, 360, 90)]
    thatch = lathe(
        [(0, 3.9), (3.3, 3.7), (2.1, 4.9), (2.25, 4.85), (1, 6), (1.1, 5.95), (0, 7.3)],
        8,
        [WOOD, "#d9a650", WOOD, "#e8bc64", WOOD, "#f4d07c"],
        speckle=0.03,
    )
    openings = [box((0.9, 1.6, 3.3), "#1f8f9c", (0, 1.8, 0)), box((3.3, 0.8, 1.1), "#ffd873", (0, 2.5, 0))]
    return join(*stilts, box((5, 0.25, 5), "#c99458", (0, 1.5, 0)), box((3.2, 2.2, 3.2), WHITE, (0, 1.7, 0)), *openings, thatch)


def boat():
    hull = place(lathe([(0.6, -0.2), (0.9, 0.4), (1, 0.7), (0, 0.6)], 8, [CORAL, WHITE, "#c99458"]), scale=(1, 1, 2.8))
    main = paint([[(0, 1.3, 0), (0.6, 1.3, 2.7), (0, 6.6, 0)]], WHITE)
    jib = paint([[(0, 0.9, -2.7), (0.5, 1.1, -0.3), (0, 5.8, -0.1)]], "#ffb93f")
    return join(hull, stick((0, 0.5, 0), (0, 6.8, 0), 0.08, WOOD), both_sides(join(main, jib)))


def lighthouse():
    profile = [(2.4 - 0.18 * n, 2.8 * n) for n in range(6)] + [
        (2.3, 14.4),
        (2.3, 14.9),
        (1.1, 14.9),
        (1.1, 16.8),
        (1.7, 16.8),
        (0, 18.6),
    ]
    return lathe(profile, 10, [CORAL, WHITE] * 2 + [CORAL, WHITE, "#3f4a6a", "#3f4a6a", "#fff08a", CORAL, CORAL])


def parasol():
    panels = lambda at: mix(WHITE, CORAL, np.arctan2(at.mean(1)[:, 2:], at.mean(1)[:, :1]) // (np.pi / 5) % 2)
    return join(stick((0, -0.2, 0), (0, 2.9, 0), 0.06, WHITE), both_sides(lathe([(1.8, 2.3), (1, 2.8), (0, 3)], 10, panels)))


def horizon():
    """Volcanic islands all round, but for a gap where the sun goes down."""
    slopes = lambda at: ramp(["#3f8a70", "#4f7f78", "#8a6488", "#b0788c"], at[..., 1])
    for turn, distance, height in [
        (-14, 620, 78),
        (-52, 420, 38),
        (-88, 640, 95),
        (-128, 460, 44),
        (-165, 600, 80),
        (152, 440, 40),
        (112, 620, 90),
        (72, 480, 46),
        (6, 800, 40),
    ]:
        for aside, share in [(0, 1), (8, 0.5), (-7, 0.62), (-13, 0.3)]:
            cone = lathe([(1, 0), (0.6, 0.22), (0.34, 0.6), (0.13, 1), (0, 0.94)], 7, slopes, 0.12)
            shape = place(
                cone,
                toward(turn + aside, distance - 3 * abs(aside), -1),
                np.array([1.5, share, 1.5]) * height * (0.75 + 0.25 * share),
                turn * 9,
            )
            yield bake(shape, SUN, "#8f78c0", HAZE, distance / 1500 + 0.2 * (1 - shape[..., 1] / height))


def models():
    lit = {"palm": palm(), "rocks": rocks(), "stack": stack(), "sandbar": sandbar(), "hut": hut(), "boat": boat()}
    return lit | {"lighthouse": lighthouse(), "parasol": parasol()}, {"horizon": sectors(join(*horizon()), 6)}

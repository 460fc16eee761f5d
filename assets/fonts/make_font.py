"""Draws tiltlab-round.ttf, the game's display face: every glyph is a few strokes of one round pen.

Run it after changing a glyph: pip install fonttools shapely && python3 make_font.py
"""

import math
from pathlib import Path

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from shapely import LineString, Point, get_parts, unary_union
from shapely.geometry.polygon import orient

# Strokes lie on a grid ten units high. These three are in font units, 1000 to the em.
UNIT, PEN, BEARING = 56, 82, 38


def arc(x, y, rx, ry, start, end):
    angles = (math.radians(start + (end - start) * step / 32) for step in range(33))
    return [(x + rx * math.cos(a), y + ry * math.sin(a)) for a in angles]


def line(*xy):
    return list(zip(xy[::2], xy[1::2]))


def turned(strokes):
    return [[(6 - x, 10 - y) for x, y in stroke] for stroke in strokes]


STEM = line(0, 0, 0, 10)
P = [STEM, line(0, 10) + arc(3.4, 7, 3, 3, 90, -90) + line(0, 4)]
O = [arc(4.4, 5, 4.4, 5.1, 0, 360)]
F = [line(0, 0, 0, 10, 5.6, 10), line(0, 5, 4.6, 5)]
SIX = [arc(3, 3.1, 3, 3.1, 0, 360), arc(5, 3.5, 5, 6.5, 180, 93)]
DOT = line(0, 0)
GLYPHS = {
    "A": [line(0, 0, 3.6, 10, 4.4, 10, 8, 0), line(1.2, 2.6, 6.8, 2.6)],
    "B": [STEM, line(0, 10) + arc(3.4, 7.6, 2.4, 2.4, 90, -90) + line(0, 5.2) + arc(3.8, 2.6, 2.6, 2.6, 90, -90) + DOT],
    "C": [arc(4.6, 5, 4.6, 5.1, 50, 310)],
    "D": [STEM, line(0, 10) + arc(2.6, 5, 4.6, 5, 90, -90) + DOT],
    "E": F + [line(0, 0, 5.6, 0)],
    "F": F,
    "G": [arc(4.5, 5, 4.5, 5.1, 55, 325) + line(8.2, 4.4, 5, 4.4)],
    "H": [STEM, line(7, 0, 7, 10), line(0, 5, 7, 5)],
    "I": [STEM],
    "J": [line(5, 10) + arc(2.4, 2.8, 2.6, 2.9, 0, -160)],
    "K": [STEM, line(6.2, 10, 0, 4), line(2.4, 6, 6.6, 0)],
    "L": [line(0, 10, 0, 0, 5.4, 0)],
    "M": [line(0, 0, 0.4, 10, 4.7, 3, 9, 10, 9.4, 0)],
    "N": [line(0, 0, 0, 10, 7, 0, 7, 10)],
    "O": O,
    "P": P,
    "Q": O + [line(5.4, 2.8, 8.8, -0.6)],
    "R": P + [line(3.2, 4, 6.4, 0)],
    "S": [arc(3.2, 7.55, 3, 2.55, 35, 255) + arc(3.1, 2.5, 3.2, 2.6, 75, -150)],
    "T": [line(0, 10, 7.2, 10), line(3.6, 10, 3.6, 0)],
    "U": [line(0, 10) + arc(3.6, 3.5, 3.6, 3.6, 180, 360) + line(7.2, 10)],
    "V": [line(0, 10, 3.6, 0, 4.2, 0, 7.8, 10)],
    "W": [line(0, 10, 2.6, 0, 5.8, 8, 9, 0, 11.6, 10)],
    "X": [line(0, 0, 7, 10), line(0, 10, 7, 0)],
    "Y": [line(0, 10, 3.6, 4.4, 7.2, 10), line(3.6, 4.4, 3.6, 0)],
    "Z": [line(0, 10, 6.4, 10, 0, 0, 6.6, 0)],
    "0": [arc(3, 6.8, 3, 3.3, 0, 180) + arc(3, 3.2, 3, 3.3, 180, 360) + line(6, 6.8)],
    "1": [line(1, 8, 3.8, 10, 3.8, 0)],
    "2": [arc(3, 7.2, 2.9, 2.9, 160, -40) + line(0, 0, 6, 0)],
    "3": [arc(2.9, 7.6, 2.7, 2.4, 150, -90), arc(2.9, 2.6, 3.1, 2.6, 90, -155)],
    "4": [line(4.8, 0, 4.8, 10, 4.2, 10, -0.4, 2.8, 6.4, 2.8)],
    "5": [line(5.4, 10, 0.9, 10) + arc(2.7, 3.1, 3.3, 3.2, 130, -145)],
    "6": SIX,
    "7": [line(0, 10, 6, 10, 2, 0)],
    "8": [arc(3, 7.7, 2.6, 2.4, 0, 360), arc(3, 2.6, 3, 2.7, 0, 360)],
    "9": turned(SIX),
    ".": [DOT],
    ",": [line(0.5, 0.2, 0, -1.6)],
    ":": [line(0, 1), line(0, 7)],
    "!": [DOT, line(0, 4.2, 0, 10)],
    "?": [line(2.6, 0), arc(2.6, 7.5, 2.7, 2.5, 160, -70) + line(2.6, 4.2)],
    "'": [line(0, 10, 0, 7.6)],
    "-": [line(0, 4.4, 3.4, 4.4)],
    "+": [line(0, 5, 6, 5), line(3, 2, 3, 8)],
    "/": [line(0, 0, 3.6, 10)],
    "<": [line(3.4, 8.4, 0, 5, 3.4, 1.6)],
    ">": [line(0, 8.4, 3.4, 5, 0, 1.6)],
}


def draw(char, strokes):
    """Returns the glyph, and its advance and left bearing."""
    scaled = ([(x * UNIT, y * UNIT + PEN) for x, y in stroke] for stroke in strokes)
    ink = unary_union([(LineString(s) if s[1:] else Point(s[0])).buffer(PEN) for s in scaled]).simplify(1)
    # Digits share one width, so that a running clock stands still.
    left, _, right, _ = (-PEN, 0, 6 * UNIT + PEN, 0) if char.isdigit() else ink.bounds
    pen = TTGlyphPen(None)
    for part in get_parts(ink):
        part = orient(part, -1)
        for ring in [part.exterior, *part.interiors]:
            first, *rest = [(round(x - left + BEARING), round(y)) for x, y in ring.coords[:-1]]
            pen.moveTo(first)
            for point in rest:
                pen.lineTo(point)
            pen.closePath()
    return pen.glyph(), (round(right - left) + 2 * BEARING, round(ink.bounds[0] - left) + BEARING)


blank = (TTGlyphPen(None).glyph(), (280, 0))
drawn = {".notdef": blank, "u20": blank} | {f"u{ord(c):x}": draw(c, s) for c, s in GLYPHS.items()}
font = FontBuilder(1000, isTTF=True)
font.setupGlyphOrder(list(drawn))
font.setupCharacterMap({ord(c): f"u{ord(char):x}" for char in [" ", *GLYPHS] for c in (char, char.lower())})
font.setupGlyf({name: glyph for name, (glyph, _) in drawn.items()})
font.setupHorizontalMetrics({name: metrics for name, (_, metrics) in drawn.items()})
font.setupHorizontalHeader(ascent=900, descent=-176)
font.setupNameTable({"familyName": "tiltlab round", "styleName": "Regular"})
font.setupOS2()
font.setupPost()
font.save(Path(__file__).with_name("tiltlab-round.ttf"))

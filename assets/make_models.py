"""Makes the lab levels' models in levels/models. Like an export, every house embeds its own textures.

Run it after a change: pip install numpy pillow scipy trimesh && python3 make_models.py
"""

from pathlib import Path

import numpy as np
import trimesh
from PIL import Image, ImageDraw
from trimesh.visual import TextureVisuals
from trimesh.visual.material import PBRMaterial

OUT = Path(__file__).parent.parent / "levels" / "models"
STOREY = 3


def facade(wall):
    """One storey of one bay."""
    image = Image.new("RGB", (256, 256), wall)
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, 244, 255, 255), "#fffaf0")
    draw.rectangle((50, 66, 205, 186), "#3f7d6b")
    draw.rectangle((80, 56, 175, 192), "#fffaf0")
    for x in (88, 131):
        for y in (64, 127):
            draw.rectangle((x, y, x + 36, y + 56), "#4f86b8")
    draw.rectangle((72, 192, 183, 206), "#b5583c")
    return image


def tiles(color, line):
    image = Image.new("RGB", (128, 128), color)
    draw = ImageDraw.Draw(image)
    for row in range(-1, 4):
        for column in range(-1, 4):
            x, y = 32 * column + 16 * (row % 2), 32 * row
            draw.arc((x, y, x + 32, y + 44), 0, 180, line, 3)
    return image


WALLS = [facade(color) for color in ("#ffe3a8", "#f7b9a4", "#cfe6ee")]
ROOFS = [tiles("#d9643f", "#9c3f26"), tiles("#5f7396", "#3b4963")]


def faces(polygons, image):
    """Flat polygons, each with one repeat of the image to a storey."""
    vertices, uvs, triangles = [], [], []
    for corners in map(np.array, polygons):
        along = (corners[1] - corners[0]) / np.linalg.norm(corners[1] - corners[0])
        up = np.cross(np.cross(along, corners[2] - corners[0]), along)
        first = len(vertices)
        triangles += [(first, first + n, first + n + 1) for n in range(1, len(corners) - 1)]
        vertices += list(corners)
        uvs += list((corners - corners[0]) @ np.array([along, up / np.linalg.norm(up)]).T / STOREY)
    material = PBRMaterial(baseColorTexture=image, metallicFactor=0.0, roughnessFactor=0.9, doubleSided=True)
    return trimesh.Trimesh(vertices, triangles, visual=TextureVisuals(uvs, material), process=False)


def house(bays, storeys, peak, wall, roof):
    x, z, top = bays * STOREY / 2, STOREY, storeys * STOREY
    plan = [(-x, z), (x, z), (x, -z), (-x, -z)]
    sides = list(zip(plan, plan[1:] + plan[:1]))
    walls = [[(a, 0, b), (c, 0, d), (c, top, d), (a, top, b)] for (a, b), (c, d) in sides]
    eaves = lambda a, b: (a + np.sign(a) * 0.5, top - 0.2, b + np.sign(b) * 0.5)
    ridge = lambda a: (a - np.sign(a) * min(x, z), top + peak, 0)
    slopes = [[eaves(*p), eaves(*q), *dict.fromkeys([ridge(q[0]), ridge(p[0])])] for p, q in sides]
    return trimesh.Scene([faces(walls, WALLS[wall]), faces(slopes, ROOFS[roof])])


def tree(seed, leaves):
    """A trunk, and boughs that each end in a lumpy crown: about 1,600 triangles."""
    random = np.random.default_rng(seed)
    fork, parts = np.array([0, 2.6, 0]), []

    def add(mesh, color):
        linear = (np.broadcast_to(color, (len(mesh.vertices), 3)) / 255).clip(0, 1) ** 2.2
        mesh.visual.vertex_colors = np.c_[linear * 255, np.full(len(linear), 255)].astype(np.uint8)
        parts.append(mesh)

    add(trimesh.creation.cylinder(0.3, segment=[(0, -0.5, 0), fork], sections=8), (128, 88, 56))
    for angle, reach, height, size in [(0, 0, 5.6, 1.9), (0.3, 1.7, 4.0, 1.5), (1.9, 1.6, 4.4, 1.4), (3.4, 1.8, 3.9, 1.5), (5, 1.5, 4.5, 1.4)]:
        centre = np.array([reach * np.cos(angle), height, reach * np.sin(angle)])
        add(trimesh.creation.cylinder(0.14, segment=[fork, centre], sections=4), (128, 88, 56))
        crown = trimesh.creation.icosphere(2)
        lumps = np.sin(crown.vertices @ random.normal(0, 2.4, (3, 4))).mean(axis=1, keepdims=True)
        light = 0.9 + 0.2 * crown.vertices[:, 1:2] + 0.2 * lumps
        crown.vertices = centre + crown.vertices * size * (1 + 0.22 * lumps) * (1, 0.85, 1)
        add(crown, np.array(leaves) * light)
    return trimesh.Scene([trimesh.util.concatenate(parts)])


def finish(gltf):
    """Without a material, glTF makes a mesh metal."""
    if "materials" not in gltf:
        gltf["materials"] = [{"pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0.9}}]
        gltf["meshes"][0]["primitives"][0]["material"] = 0


models = {"oak": tree(1, (84, 168, 64)), "maple": tree(2, (232, 128, 48)), "birch": tree(3, (206, 196, 66))}
for n in range(12):
    bays, storeys, peak = (2, 7, 6) if n == 11 else (2 + n % 2, 2 + n // 4, 2.2 + n % 3 * 0.5)
    models[f"house-{n + 1}"] = house(bays, storeys, peak, n % 3, n // 3 % 2)
for name, scene in models.items():
    (OUT / f"{name}.glb").write_bytes(trimesh.exchange.gltf.export_glb(scene, include_normals=True, tree_postprocessor=finish))

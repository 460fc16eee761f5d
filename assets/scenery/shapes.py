"""Low-polygon modelling. A shape is an array of triangles, and each corner holds x, y, z and an sRGB colour."""

import numpy as np
import trimesh
from PIL import ImageColor
from scipy.spatial.transform import Rotation

random = np.random.default_rng(7)


def rgb(color):
    return np.array(ImageColor.getrgb(color)) / 255 if isinstance(color, str) else np.asarray(color)


def mix(a, b, share):
    share = np.clip(share, 0, 1)[..., None]
    return rgb(a) * (1 - share) + rgb(b) * share


def ramp(colors, share):
    """Evenly spaced colours, read from 0 to 1."""
    stops = np.array([rgb(color) for color in colors])
    return np.stack([np.interp(share, np.linspace(0, 1, len(stops)), channel) for channel in stops.T], -1)


def noise(points, frequency, seed):
    """Smooth, and mostly between -1 and 1."""
    waves = np.random.default_rng(seed)
    return np.sin(points @ waves.normal(0, frequency, (3, 8)) + waves.uniform(0, 7, 8)).sum(-1) / 3.5


def join(*shapes):
    return np.concatenate(shapes)


def paint(triangles, color, speckle=0.0):
    """`color` is one colour, or a function of the corners. `speckle` makes each face a little lighter or darker."""
    triangles = np.array(triangles, float)[..., :3]
    colors = np.broadcast_to(color(triangles) if callable(color) else rgb(color), triangles.shape)
    return np.concatenate([triangles, colors * random.normal(1, speckle, (len(triangles), 1, 1))], -1)


def place(shape, at=(0, 0, 0), scale=1, turn=0, pitch=0, roll=0):
    rotation = Rotation.from_euler("YXZ", [turn, pitch, roll], degrees=True).as_matrix()
    return np.concatenate([(shape[..., :3] * scale) @ rotation.T + at, shape[..., 3:]], -1)


def toward(turn, distance, height=0):
    """The point that far from the origin, `turn` degrees to the left of forward."""
    return np.array([-distance * np.sin(np.radians(turn)), height, -distance * np.cos(np.radians(turn))])


def quads(grid):
    """Two triangles to a cell. They face whoever sees the columns run to the right and the rows run up."""
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    return np.stack([a, b, c, a, c, d], 2).reshape(-1, 3, grid.shape[-1])


def lathe(profile, sides, colors, rough=0.0, speckle=0.0):
    """`profile` is (radius, height) from the bottom up. A list of `colors` has one for each band."""
    radius, height = np.array(profile, float).T[..., None]
    angle = np.arange(sides) * 2 * np.pi / sides
    radius = radius * (random.normal(1, rough, sides) + random.normal(0, rough / 2, (len(profile), sides)))
    grid = np.stack([radius * np.cos(angle), height + 0 * angle, -radius * np.sin(angle)], -1)
    grid = np.concatenate([grid, grid[:, :1]], 1)
    colors = colors if isinstance(colors, list) else [colors] * (len(profile) - 1)
    return join(*[paint(quads(grid[n : n + 2]), color, speckle) for n, color in enumerate(colors)])


def blob(size, color, detail=1, lumps=0.0, speckle=0.0):
    """A lumpy ball of 20 × 4^detail triangles. A function for `color` sees the ball at radius 1."""
    ball = paint(trimesh.creation.icosphere(detail).triangles, color, speckle)
    ball[..., :3] *= 1 + lumps * noise(ball[..., :3], 2.2, random.integers(1000))[..., None]
    return place(ball, scale=size)


def bead(radius, color):
    return lathe([(0, -radius), (radius, 0), (0, radius)], 5, color)


def box(size, color, at=(0, 0, 0)):
    """`at` is the middle of its base."""
    return place(paint(trimesh.creation.box(size).triangles, color), np.add(at, (0, size[1] / 2, 0)))


def stick(start, end, radius, color, sides=4):
    rod = lathe([(radius, 0), (0.8 * radius, np.linalg.norm(np.subtract(end, start)))], sides, color)
    rod[..., :3] = rod[..., :3] @ trimesh.geometry.align_vectors((0, 1, 0), np.subtract(end, start))[:3, :3].T + start
    return rod


def both_sides(shape):
    return join(shape, shape[:, ::-1])


def areas(shape):
    return np.cross(shape[:, 1, :3] - shape[:, 0, :3], shape[:, 2, :3] - shape[:, 0, :3])


def bake(shape, sun, shade, haze=None, share=0):
    """Paints in the light and the haze of distance, for what is drawn unlit. `shade` tints faces turned from the sun."""
    normals = trimesh.util.unitize(areas(shape))
    lit = shape[..., 3:] * mix(shade, "#ffffff", 0.35 + 0.8 * normals @ trimesh.util.unitize(sun))[:, None]
    return np.concatenate([shape[..., :3], lit if haze is None else mix(lit, haze, share + 0 * lit[..., 0])], -1)


def sectors(shape, count):
    """Cuts a panorama into wedges, so that those behind the camera are culled."""
    x, _, z = shape[..., :3].mean(1).T
    wedge = (np.arctan2(x, z) / (2 * np.pi) % 1 * count).astype(int)
    return [shape[wedge == n] for n in np.unique(wedge)]


def save(path, shapes, unlit=False):
    """One mesh for each shape. The files have no normals, so the game shades them flat."""
    scene = trimesh.Scene()
    for shape in shapes:
        shape = shape[np.linalg.norm(areas(shape), axis=1) > 1e-7]
        corners, faces = np.unique(shape.reshape(-1, 6).round(4), axis=0, return_inverse=True)
        # trimesh's own vertex colours have eight bits, which is too few for dark ones in linear light.
        colors = {"_color": (corners[:, 3:].clip(0, 1) ** 2.2).astype(np.float32)}
        scene.add_geometry(trimesh.Trimesh(corners[:, :3], faces.reshape(-1, 3), vertex_attributes=colors, process=False))

    def finish(gltf):
        gltf["materials"] = [{"pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0.9}}]
        if unlit:
            gltf["materials"][0]["extensions"] = {"KHR_materials_unlit": {}}
            gltf["extensionsUsed"] = ["KHR_materials_unlit"]
        for primitive in (mesh["primitives"][0] for mesh in gltf["meshes"]):
            primitive["material"] = 0
            primitive["attributes"]["COLOR_0"] = primitive["attributes"].pop("_color")

    path.parent.mkdir(exist_ok=True)
    path.write_bytes(trimesh.exchange.gltf.export_glb(scene, include_normals=False, tree_postprocessor=finish))

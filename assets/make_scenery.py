"""Makes the three worlds' models in levels/models and their textures in levels/textures.

Run it after a change: pip install numpy pillow scipy trimesh && python3 -B make_scenery.py
"""

from pathlib import Path

from PIL import Image

from scenery import lagoon, orbit, orchard
from scenery.shapes import save
from scenery.textures import textures

LEVELS = Path(__file__).parent.parent / "levels"

for name, world in {"orchard": orchard, "lagoon": lagoon, "orbit": orbit}.items():
    lit, unlit = world.models()
    for model, shape in lit.items():
        save(LEVELS / "models" / name / f"{model}.glb", [shape])
    for model, shapes in unlit.items():
        save(LEVELS / "models" / name / f"{model}.glb", shapes, unlit=True)
for name, pixels in textures().items():
    Image.fromarray((pixels.clip(0, 1) * 255).round().astype("uint8")).save(LEVELS / "textures" / f"{name}.png", optimize=True)

//! The levels of this machine's Neverball, if it has one.

use tiltlab_level::glam::Vec3;
use tiltlab_level::{Level, Mesh, Progress, load, neverball};

use crate::support::{corners, solids};

/// In units: twice the distance by which a corner may move to meet a stored vertex.
const SLACK: f32 = 0.004;

#[test]
fn every_installed_level_loads_with_closed_convex_solids() {
    let sets = neverball::installed_sets();
    if sets.is_empty() {
        eprintln!("skipped: Neverball is not installed");
    }
    for path in sets.iter().flat_map(|set| &set.levels) {
        let loaded = load(path, &Progress::default()).unwrap();
        let level = &loaded.level;
        let name = path.display();
        assert!(!loaded.warnings.iter().any(|text| text.contains("not found")), "{:?}", loaded.warnings);

        // The header counts the rows of each table, and items and goals are the 14th and 15th.
        let bytes = std::fs::read(path).unwrap();
        let count =
            |table: usize| u32::from_le_bytes(bytes[8 + 4 * table..][..4].try_into().unwrap()) as usize;
        assert_eq!((level.pickups.len(), level.goals.len()), (count(13), count(14)), "{name}");

        assert!(solids(level).all(|solid| is_closed_and_convex(&level.meshes[solid.mesh])), "{name}");
        assert!(share_wound_as_lit(level) > 0.99, "{name}");
    }
}

fn is_closed_and_convex(mesh: &Mesh) -> bool {
    let mut opening = Vec3::ZERO;
    let convex = corners(mesh).all(|triangle| {
        let [a, b, c] = triangle;
        let normal = (b - a).cross(c - a);
        opening += normal;
        // Moving a corner tips a narrow triangle's plane by the ratio of the distance to its width.
        let longest = a.distance(b).max(b.distance(c)).max(c.distance(a));
        let mut offsets = mesh.positions.iter().map(|point| *point - a);
        offsets.all(|offset| normal.dot(offset) <= SLACK * (normal.length() + longest * offset.length()))
    });
    let size = mesh.positions.iter().map(|point| point.distance(mesh.positions[0])).fold(0.0, f32::max);
    convex && opening.length() <= SLACK * size
}

/// Of the drawn triangles, those whose winding agrees with their first normal.
fn share_wound_as_lit(level: &Level) -> f32 {
    let drawn = level.objects.iter().filter(|object| !object.solid).map(|object| &level.meshes[object.mesh]);
    let agree: Vec<_> = drawn
        .flat_map(|mesh| {
            let normals = mesh.triangles.iter().map(|triangle| mesh.normals[triangle[0] as usize]);
            corners(mesh).zip(normals).map(|([a, b, c], normal)| (b - a).cross(c - a).dot(normal) > 0.0)
        })
        .collect();
    agree.iter().filter(|&&agrees| agrees).count() as f32 / agree.len() as f32
}

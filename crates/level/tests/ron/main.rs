//! Loading, and the RON format.

mod bundled;
mod elements;
mod files;
mod fuzz;
mod machines;
mod mistakes;
mod models;
mod shapes;

use std::path::Path;
use std::sync::Arc;

use tiltlab_level::glam::Vec3;
use tiltlab_level::{Level, LoadError, Loaded, Progress, Source};

/// Between them, these use every element but `Model`.
const SAMPLER: &str = include_str!("sampler.ron");
const MACHINES: &str = include_str!("machines.ron");

fn read(text: &str) -> Result<Arc<Level>, LoadError> {
    Source::from_ron(text).read()
}

fn level_of(elements: &str) -> Arc<Level> {
    read(&format!("Level(elements: [{elements}])")).unwrap_or_else(|error| panic!("{error} in {elements}"))
}

fn load(path: impl AsRef<Path>) -> Result<Loaded, LoadError> {
    tiltlab_level::load(path.as_ref(), &Progress::default())
}

/// Writes a file, and the folders that lead to it.
fn write(folder: &Path, name: &str, bytes: impl AsRef<[u8]>) -> std::path::PathBuf {
    let path = folder.join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, bytes).unwrap();
    path
}

fn png(width: u32, height: u32) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbaImage::new(width, height).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// Every placed triangle, in its mover's frame or the level's.
fn triangles(level: &Level) -> Vec<[Vec3; 3]> {
    let placed = level.objects.iter().flat_map(|object| {
        let mesh = &level.meshes[object.mesh];
        let point = |vertex: u32| object.transform.transform_point3(mesh.positions[vertex as usize]);
        mesh.triangles.iter().map(move |triangle| triangle.map(point))
    });
    placed.collect()
}

#[track_caller]
fn assert_near(found: Vec3, expected: [f32; 3]) {
    assert!(found.abs_diff_eq(expected.into(), 1e-3), "{found} is not {expected:?}");
}

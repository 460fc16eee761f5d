//! Scratch folders, images and damage.

use std::fs;
use std::io::Cursor;
use std::path::PathBuf;

use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;
use tempfile::TempDir;
use tiltlab_level::glam::Vec3;
use tiltlab_level::{Level, LoadError, Loaded, Mesh, Object, Progress, load};

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    pub fn load(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<Loaded, LoadError> {
        load(&self.write(name, bytes), &Progress::default())
    }
}

/// Checks that the file is refused, by name and with this cause.
#[track_caller]
pub fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, cause: &str) {
    let error = Folder::new().load(name, bytes).map(drop).expect_err(cause).to_string();
    assert!(error.contains(name) && error.contains(cause), "expected `{cause}` in: {error}");
}

#[track_caller]
pub fn assert_warns(loaded: &Loaded, text: &str) {
    assert!(loaded.warnings.iter().any(|warning| warning.contains(text)), "{:?}", loaded.warnings);
}

#[track_caller]
pub fn assert_near(found: Vec3, expected: [f32; 3]) {
    assert!(found.distance(expected.into()) < 0.01, "{found} is not {expected:?}");
}

/// One pixel wide, from top to bottom.
pub fn png(rows: &[[u8; 4]]) -> Vec<u8> {
    let image = image::RgbaImage::from_raw(1, rows.len() as u32, rows.concat()).unwrap();
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

pub fn corners(mesh: &Mesh) -> impl Iterator<Item = [Vec3; 3]> {
    mesh.triangles.iter().map(|triangle| triangle.map(|vertex| mesh.positions[vertex as usize]))
}

pub fn solids(level: &Level) -> impl Iterator<Item = &Object> {
    level.objects.iter().filter(|object| object.solid)
}

pub struct Dice(Pcg32);

impl Dice {
    pub fn below(&mut self, end: usize) -> usize {
        self.0.next_u32() as usize % end
    }

    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.below(choices.len())]
    }

    /// Overwrites a few words, bits or runs, or cuts the end off.
    pub fn damage(&mut self, bytes: &[u8]) -> Vec<u8> {
        const WORDS: [i32; 10] = [0, 1, 2, 3, -1, 9, 512, 65_536, i32::MAX, i32::MIN];
        const FLOATS: [f32; 7] = [f32::NAN, f32::INFINITY, f32::MAX, -1e20, 1e-40, -1.0, 0.5];
        let mut bytes = bytes.to_vec();
        for _ in 0..=self.below(3) {
            let word = self.below(bytes.len() / 4) * 4;
            match self.below(6) {
                0 | 1 => bytes[word..][..4].copy_from_slice(&self.pick(&WORDS).to_le_bytes()),
                2 | 3 => bytes[word..][..4].copy_from_slice(&self.pick(&FLOATS).to_le_bytes()),
                4 => bytes[word + self.below(4)] ^= 1 << self.below(8),
                _ => {
                    let to = self.below(bytes.len() / 4) * 4;
                    bytes.copy_within(word..word + 4, to);
                }
            }
        }
        if self.below(20) == 0 {
            bytes.truncate(self.below(bytes.len()));
        }
        bytes
    }
}

/// Loads many damaged files. Each must load or be refused with its cause, and both must happen.
/// `TILTLAB_FUZZ` sets the number of files.
pub fn fuzz(folder: &Folder, name: &str, mut damaged: impl FnMut(&mut Dice) -> Vec<u8>) {
    let rounds = std::env::var("TILTLAB_FUZZ").map_or(3000, |rounds| rounds.parse().unwrap());
    let mut refused = 0;
    for seed in 0..rounds {
        let bytes = damaged(&mut Dice(Pcg32::new(seed, 1)));
        let outcome = std::panic::catch_unwind(|| folder.load(name, bytes));
        if let Err(error) = outcome.unwrap_or_else(|_| panic!("seed {seed} panicked")) {
            assert!(!error.cause().is_empty(), "seed {seed}");
            refused += 1;
        }
    }
    assert!(refused > rounds / 20 && refused < rounds - rounds / 20, "{refused} of {rounds} were refused");
}

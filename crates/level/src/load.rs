//! From a name or a path to a checked level.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use include_dir::{Dir, include_dir};

use crate::error::suggest;
use crate::files::{self, FileName, Files, Origin};
use crate::reading::Reading;
use crate::{Level, LoadError, Mode, Progress, Source, validate};

static BUNDLED: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../levels");

type Reader = fn(&mut Reading, &FileName) -> Result<Level, LoadError>;

/// By file extension.
const READERS: &[(&str, Reader)] = &[
    ("ron", crate::ron::read),
    ("glb", crate::gltf::read),
    ("gltf", crate::gltf::read),
    ("sol", crate::neverball::read),
];

#[derive(Clone, Debug)]
pub struct Loaded {
    pub level: Arc<Level>,
    pub source: Source,
    pub warnings: Vec<String>,
    /// For each of the level's images, the file that holds it. A pattern has none.
    pub image_files: Vec<Option<String>>,
    /// The files on disk that were read or looked for.
    pub watch: Vec<PathBuf>,
}

/// A bundled level, as a menu shows it.
#[derive(Clone, Debug, PartialEq)]
pub struct Listing {
    /// What [`load`] takes.
    pub name: String,
    pub title: String,
    pub hint: String,
    pub mode: Mode,
}

/// Loads a bundled level by its name, or a level file by its path.
pub fn load(level: &Path, progress: &Progress) -> Result<Loaded, LoadError> {
    let bare = level.extension().is_none() && level.components().count() == 1;
    let (origin, root, folder) = if bare {
        let typed = level.to_string_lossy();
        let name = bundled_names().find(|name| name.eq_ignore_ascii_case(&typed)).ok_or_else(|| {
            LoadError::new(
                level,
                format!("no bundled level has this name; {}", suggest(&typed, bundled_names())),
            )
        })?;
        (Origin::Embedded(&BUNDLED), format!("{name}.ron"), Path::new(""))
    } else {
        let name = level.file_name().ok_or_else(|| LoadError::new(level, "not a level file"))?;
        (Origin::Disk(level), name.to_string_lossy().into_owned(), files::folder_of(level))
    };
    let mut files = Files::new(origin, FileName::new(root));
    let result = read(&mut files, progress);
    let (source, watch) = files.finish();
    match result {
        Ok(Read { level, warnings, image_files }) => {
            Ok(Loaded { level, source, warnings, image_files, watch })
        }
        Err(error) => Err(error.on_disk(folder, watch)),
    }
}

pub(crate) struct Read {
    pub level: Arc<Level>,
    warnings: Vec<String>,
    image_files: Vec<Option<String>>,
}

pub(crate) fn read(files: &mut Files, progress: &Progress) -> Result<Read, LoadError> {
    let root = files.root().clone();
    let extension = root.extension();
    let Some((_, reader)) = READERS.iter().find(|(known, _)| *known == extension) else {
        let known: Vec<_> = READERS.iter().map(|(known, _)| format!(".{known}")).collect();
        return Err(root.error(format!("not a level file, whose name ends in one of {}", known.join(", "))));
    };
    let mut reading = Reading::new(files, progress.clone());
    reading.report(0.0, "Reading the level");
    let mut level = reader(&mut reading, &root)?;
    reading.report(1.0, "Checking the level");
    validate::level(&mut level, &mut reading, &root)?;
    progress.report(Progress::LOADED, "Loaded");
    let image_files = level.images.iter().map(|image| reading.origin(image)).collect();
    Ok(Read { level: Arc::new(level), warnings: reading.warnings, image_files })
}

/// The bundled levels in menu order, which `levels/menu.txt` gives. It builds no geometry.
pub fn bundled() -> Vec<Listing> {
    let listing = |name: &str| {
        let file = FileName::new(format!("{name}.ron"));
        let text = BUNDLED.get_file(file.as_str()).and_then(|file| file.contents_utf8());
        crate::ron::listing(&file, text.expect("the menu names bundled files")).expect("bundled levels parse")
    };
    bundled_names().map(listing).collect()
}

fn bundled_names<'a>() -> impl Iterator<Item = &'a str> {
    include_str!("../../../levels/menu.txt").lines()
}

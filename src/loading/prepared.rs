//! A level with all its slow work done.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bevy::prelude::*;
use tiltlab_level::{Level, LoadError, Loaded, Progress, Source};
use tiltlab_sim::Stage;

use crate::octree_collision::MethodInForce;
use crate::scene::{self, StageArt};
use crate::session::{self, Script};
use crate::settings::{Settings, Toggle};

/// The level that is being played.
#[derive(Resource)]
pub struct CurrentLevel {
    /// As it was asked for: a bundled name or a path.
    pub path: PathBuf,
    pub stage: Arc<Stage>,
    pub source: Arc<Source>,
}

impl CurrentLevel {
    pub fn level(&self) -> &Level {
        self.stage.level()
    }
}

pub struct Prepared {
    pub current: CurrentLevel,
    pub warnings: Vec<String>,
    /// The files on disk that it was read from.
    pub files: Vec<PathBuf>,
    art: StageArt,
}

impl Prepared {
    pub fn load(path: &Path, settings: &Settings, progress: &Progress) -> Result<Self, LoadError> {
        let Loaded { level, source, warnings, image_files, watch } = tiltlab_level::load(path, progress)?;
        progress.report(Progress::LOADED, "Building the octree");
        let mut prepared = Self { warnings, files: watch, ..Self::new(path, level, source, settings) };
        prepared.art.image_files = image_files;
        Ok(prepared)
    }

    pub fn new(path: &Path, level: Arc<Level>, source: Source, settings: &Settings) -> Self {
        let (stage, art) = rayon::join(
            || Stage::new(level.clone()),
            || StageArt::new(&level, settings.texture_dedup == Toggle::On),
        );
        stage.prepare(settings.collision);
        let current = CurrentLevel { path: path.into(), stage: Arc::new(stage), source: Arc::new(source) };
        Self { current, art, warnings: Vec::new(), files: Vec::new() }
    }

    /// Replaces the current level, and starts a run.
    pub fn enter(self, world: &mut World, script: Script) {
        session::end(world);
        scene::replace(world, self.current.level(), self.art);
        world.insert_resource(self.current);
        world.insert_resource(MethodInForce(world.resource::<Settings>().method()));
        session::start(world, script);
    }
}

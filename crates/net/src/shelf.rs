//! A guest's own copy of the host's level. Levels never cross the wire.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::JoinHandle;

use tiltlab_level::{ContentHash, Loaded, Progress, Source, neverball};
use tiltlab_sim::Stage;

use crate::{Offer, Peer};

/// A level that is ready to play.
#[derive(Clone)]
pub struct Content {
    /// As in an [`Offer`].
    pub name: String,
    pub stage: Arc<Stage>,
    pub source: Source,
}

impl Content {
    /// `level` is the name or path that it was loaded by.
    pub fn new(level: &Path, stage: Arc<Stage>, source: Source) -> Self {
        Self { name: level.file_name().unwrap_or_default().to_string_lossy().into(), stage, source }
    }

    pub fn from_loaded(level: &Path, loaded: Loaded) -> Self {
        Self::new(level, Arc::new(Stage::new(loaded.level)), loaded.source)
    }

    pub(crate) fn offer(&self) -> Offer {
        Offer { name: self.name.clone(), title: (&self.stage.level().title).into(), hash: self.source.hash() }
    }
}

/// Finds each level that the host offers, on another thread.
#[derive(Default)]
pub struct Shelf {
    own: Option<PathBuf>,
    search: Option<(ContentHash, JoinHandle<Option<Content>>)>,
}

impl Shelf {
    /// `own` is a level file to try before the usual places.
    pub fn new(own: Option<PathBuf>) -> Self {
        Self { own, search: None }
    }

    /// Call it now and then.
    pub fn serve(&mut self, peer: &mut Peer) {
        if let Some((hash, search)) = self.search.take_if(|(_, search)| search.is_finished()) {
            peer.provide(hash, search.join().unwrap_or_default());
        }
        if self.search.is_none()
            && let Some(offer) = peer.wanted().cloned()
        {
            let (hash, own) = (offer.hash, self.own.clone());
            let search =
                move || find_level(&offer, own).map(|(path, loaded)| Content::from_loaded(&path, loaded));
            self.search = Some((hash, std::thread::spawn(search)));
        }
    }
}

/// Tries `own`, then looks among the bundled levels, in the working folder and among Neverball's. Failing the level itself, it gives
/// one of that name.
pub fn find_level(offer: &Offer, own: Option<PathBuf>) -> Option<(PathBuf, Loaded)> {
    // The name is the host's word, so it must not lead into another folder.
    let named = Some(PathBuf::from(&offer.name)).filter(|path| path.file_name() == Some(offer.name.as_ref()));
    let installed = std::iter::once_with(neverball::installed_sets).flatten().flat_map(|set| set.levels);
    let installed = installed.filter(|path| path.file_name() == Some(offer.name.as_ref()));
    let mut namesake = None;
    for path in own.into_iter().chain(named).chain(installed) {
        let Ok(loaded) = tiltlab_level::load(&path, &Progress::default()) else { continue };
        if loaded.source.hash() == offer.hash {
            return Some((path, loaded));
        }
        namesake.get_or_insert((path, loaded));
    }
    namesake
}

//! Keeps the scene and the lobby on the same level, so that a match can start at once.

use bevy::prelude::*;
use tiltlab_level::ContentHash;
use tiltlab_net::Content;

use super::Online;
use crate::job::Job;
use crate::loading::{CurrentLevel, Loading, Prepared};
use crate::session::Script;
use crate::settings::Settings;

fn content(current: &CurrentLevel) -> Content {
    Content::new(&current.path, current.stage.clone(), (*current.source).clone())
}

/// A host offers whichever level it has loaded.
pub fn offer(mut online: ResMut<Online>, current: Option<Res<CurrentLevel>>, loading: Option<Res<Loading>>) {
    let Some(current) = current.filter(|_| loading.is_none() && online.peer.is_host()) else { return };
    if online.peer.content().is_none_or(|offered| offered.source != *current.source) {
        online.choose_level(content(&current));
    }
}

/// A guest loads its copy of whichever level is offered.
pub fn fetch(world: &mut World, mut search: Local<Option<(ContentHash, Job<Option<Prepared>>)>>) {
    let online = world.resource::<Online>();
    let Some(offer) = online.peer.wanted().filter(|_| online.peer.playing().is_none()).cloned() else {
        return;
    };
    let (wanted, own, settings) =
        (offer.hash, online.own_level.clone(), world.resource::<Settings>().clone());
    search.take_if(|(sought, _)| *sought != wanted);
    let (_, job) = search.get_or_insert_with(|| {
        let prepare = move || {
            let (path, loaded) = tiltlab_net::find_level(&offer, own)?;
            Some(Prepared::new(&path, loaded.level, loaded.source, &settings))
        };
        (wanted, Job::start(prepare))
    });
    let Some(found) = job.poll() else { return };
    *search = None;
    world.resource_mut::<Online>().peer.provide(wanted, found.as_ref().map(|found| content(&found.current)));
    if let Some(found) = found {
        world.remove_resource::<Loading>();
        found.enter(world, Script::BACKDROP);
    }
}

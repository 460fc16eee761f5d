//! The replay browser's state, and what can be done there.

use std::sync::Arc;

use bevy::prelude::*;
use tiltlab_sim::Replay;

use super::ReplayFolder;
use super::catalogue::{self, Entry, Shelf};
use super::viewer::Viewer;
use crate::job::Job;
use crate::loading::{self, Loading, Prepared};
use crate::messages::t;
use crate::records::Records;
use crate::schedule::FrameSystems;
use crate::session::{self, Script, Session};
use crate::settings::Settings;
use crate::storage::{Disk, Failure};
use crate::ui::list::{List, Row};
use crate::ui::{Notices, TitleMenu};

pub fn plugin(app: &mut App) {
    app.add_systems(
        Update,
        watch_when_open.run_if(resource_exists::<ReplayBrowser>).in_set(FrameSystems::Load),
    );
}

/// Exists while its screen is up.
#[derive(Resource)]
pub struct ReplayBrowser {
    pub(super) shelf: Shelf,
    /// `None` until the folder has been read.
    pub(super) entries: Option<Vec<Entry>>,
    /// Those on the shelf, made once since there may be thousands.
    pub(super) rows: Vec<Row<Entry>>,
    pub(super) list: List,
    pub(super) question: Option<(Question, Entry, List)>,
    pub(super) opening: Option<Job<Result<(Prepared, Replay), Failure>>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Question {
    WhatToDo,
    ReallyDelete,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Answer {
    Watch,
    Keep,
    AskToDelete,
    Delete,
    Cancel,
}

impl ReplayBrowser {
    pub fn open(world: &mut World) {
        world.remove_resource::<TitleMenu>();
        let (entries, rows, list, question, opening) = default();
        Self { shelf: Shelf::Recent, entries, rows, list, question, opening }.resume(world);
    }

    pub(super) fn resume(self, world: &mut World) {
        match world.get_resource::<Session>().map(|session| &session.script) {
            Some(Script::Demo { .. }) => {}
            Some(_) => session::start(world, Script::BACKDROP),
            None => loading::start(world, loading::first_floor(), Script::BACKDROP),
        }
        world.insert_resource(self);
        refresh(world);
    }

    pub(super) fn count(&self, shelf: Shelf) -> usize {
        self.entries.iter().flatten().filter(|entry| entry.shelf == shelf).count()
    }

    pub(super) fn turn_to(&mut self, shelf: Shelf) {
        (self.shelf, self.list) = (shelf, default());
        self.fill_rows();
    }

    fn fill_rows(&mut self) {
        let entries = self.entries.iter().flatten().filter(|entry| entry.shelf == self.shelf);
        self.rows = entries.map(Entry::row).collect();
        self.list.cursor = self.list.cursor.min(self.rows.len().saturating_sub(1));
    }
}

/// After whatever the disk has still to do, so that the run just left is there.
fn refresh(world: &mut World) {
    let (folder, records) =
        (world.get_resource::<ReplayFolder>().cloned(), world.resource::<Records>().file());
    let list = move || folder.map(|folder| catalogue::list(&folder, records.as_deref())).unwrap_or_default();
    world.resource::<Disk>().run(list, |world, (entries, failures)| {
        let Some(mut browser) = world.get_resource_mut::<ReplayBrowser>() else { return };
        // It opens where the latest run is.
        let latest = entries.first().filter(|_| browser.entries.is_none()).map(|entry| entry.shelf);
        (browser.shelf, browser.entries) = (latest.unwrap_or(browser.shelf), Some(entries));
        browser.fill_rows();
        failures.into_iter().for_each(|failure| world.resource_mut::<Notices>().flash(failure));
    });
}

pub fn answer(world: &mut World, answer: Answer) {
    let Some((_, entry, _)) = world.resource_mut::<ReplayBrowser>().question.take() else { return };
    let (folder, records) = (world.resource::<ReplayFolder>().clone(), world.resource::<Records>().file());
    let report = |done: String| {
        move |world: &mut World, result: Result<(), Failure>| {
            match result {
                Ok(()) => world.resource_mut::<Notices>().tell(done),
                Err(failure) => world.resource_mut::<Notices>().flash(failure),
            }
            refresh(world);
        }
    };
    match answer {
        Answer::Watch => {
            let settings = world.resource::<Settings>().clone();
            world.resource_mut::<ReplayBrowser>().opening = Some(Job::start(move || open(&entry, &settings)));
        }
        Answer::Keep => {
            world.resource::<Disk>().run(move || folder.keep(&entry.file()), report(t!("replays.kept")))
        }
        Answer::AskToDelete => {
            world.resource_mut::<ReplayBrowser>().question = Some((Question::ReallyDelete, entry, default()))
        }
        Answer::Delete => {
            let delete = move || catalogue::delete(&folder, records.as_deref(), &entry);
            world.resource::<Disk>().run(delete, report(t!("browser.deleted")));
        }
        Answer::Cancel => {}
    }
}

fn open(entry: &Entry, settings: &Settings) -> Result<(Prepared, Replay), Failure> {
    let (replay, source) = Replay::open(&entry.path)?;
    let level =
        source.read().map_err(|error| Failure { path: entry.path.clone(), cause: error.to_string() })?;
    Ok((Prepared::new(source.name().as_ref(), level, source.clone(), settings), replay))
}

fn watch_when_open(world: &mut World) {
    let Some(opened) = world.resource_mut::<ReplayBrowser>().opening.as_mut().and_then(Job::poll) else {
        return;
    };
    world.resource_mut::<ReplayBrowser>().opening = None;
    match opened {
        Ok((level, replay)) => {
            // The level for behind the menus may not have come yet.
            world.remove_resource::<Loading>();
            let browser = world.remove_resource();
            world.insert_resource(Viewer { browser });
            level.enter(world, Script::Replay(Arc::new(replay)));
        }
        Err(failure) => world.resource_mut::<Notices>().flash(failure),
    }
}

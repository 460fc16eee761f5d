//! The best that people have done on each level and course.

mod book;
mod courses;

#[cfg(test)]
mod tests;
mod verdict;

use std::collections::BTreeMap;
use std::path::PathBuf;

use bevy::prelude::*;
use tiltlab_level::Source;

use crate::messages::t;
use crate::schedule::FrameSystems;
use crate::storage::{self, Failure};
use crate::ui::Notices;
pub use book::{Book, Measure, Record};
pub use courses::{GOLF_ROUND, begin_course, submit_course, submit_round};
pub use verdict::{Reason, Verdict, enter};

pub fn plugin(app: &mut App) {
    app.init_resource::<Records>()
        .add_systems(Update, (verdict::judge, courses::note_taint).in_set(FrameSystems::Interpolate));
}

#[derive(Resource, Default)]
pub struct Records {
    /// The file's, and any set since that could not be saved.
    book: Book,
    /// Without it, records last until the game quits.
    file: Option<PathBuf>,
    /// Set by the present run, and waiting for its replay.
    unfiled: Vec<Record>,
    courses: BTreeMap<String, courses::Content>,
    /// Of the first run since the course began that could set no record.
    course_taint: Option<Reason>,
}

/// Each is there if the level's mode measures it: strokes in golf, time and lap in a race, or time and score.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Best {
    pub ticks: Option<u32>,
    pub score: Option<u32>,
    pub strokes: Option<u32>,
    /// In ticks.
    pub lap: Option<u32>,
}

impl Records {
    /// `None` if nobody has finished this version of the level.
    pub fn best(&self, level: &Source) -> Option<Best> {
        let [ticks, score, strokes, lap] = [Measure::Time, Measure::Score, Measure::Strokes, Measure::Lap]
            .map(|measure| Some(self.book.get(level.hash(), measure)?.value));
        Some(Best { ticks, score, strokes, lap }).filter(|best| *best != Best::default())
    }

    /// The record that a ghost plays: the best time, or in golf the fewest strokes.
    pub fn best_run(&self, level: &Source) -> Option<&Record> {
        [Measure::Time, Measure::Strokes].into_iter().find_map(|measure| self.book.get(level.hash(), measure))
    }

    pub fn file(&self) -> Option<PathBuf> {
        self.file.clone()
    }

    /// Takes what the present run has set.
    pub fn take_entry(&mut self) -> Option<Entry> {
        let set = std::mem::take(&mut self.unfiled);
        Some(Entry { set, ..self.entry()? }).filter(|entry| !entry.set.is_empty())
    }

    fn entry(&self) -> Option<Entry> {
        Some(Entry { file: self.file.clone()?, known: self.book.clone(), set: Vec::new() })
    }

    fn learn(&mut self, book: Book) {
        self.book.merge(book.records);
        self.find_recorded_courses();
    }
}

/// Records on their way to the file.
pub struct Entry {
    file: PathBuf,
    /// All are offered again, so that a save makes up for any that failed.
    known: Book,
    set: Vec<Record>,
}

impl Entry {
    /// Call it on the disk's thread, and pass the result to [`saved`].
    pub fn save(mut self, replay: Option<String>) -> Result<Book, (Book, Failure)> {
        self.known.merge(self.set.into_iter().map(|record| Record { replay: replay.clone(), ..record }));
        storage::update(&self.file, |book: &mut Book| book.merge(self.known.records.clone()))
            .map_err(|failure| (self.known, failure))
    }
}

pub fn saved(world: &mut World, result: Result<Book, (Book, Failure)>) {
    let book = result.unwrap_or_else(|(book, failure)| {
        world.resource_mut::<Notices>().flash(t!("records.not_saved", reason = failure));
        book
    });
    world.resource_mut::<Records>().learn(book);
}

/// Reads the records from a file, and saves new ones to it.
pub fn open(world: &mut World, file: PathBuf) {
    match storage::read(&file) {
        Ok(book) => world.resource_mut::<Records>().learn(book),
        Err(failure) => {
            world.resource_mut::<Notices>().flash_at_start(move || t!("records.not_read", reason = failure))
        }
    }
    world.resource_mut::<Records>().file = Some(file);
}

//! Records for a whole course, and for the round of golf.

use std::sync::{Arc, OnceLock};

use bevy::prelude::*;
use tiltlab_level::ContentHash;

use super::{Measure, Record, Records, Verdict};
use crate::session::Session;
use crate::storage::Disk;

/// The name of the course that is all the bundled holes.
pub const GOLF_ROUND: &str = "golf";

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CourseBest {
    pub score: u32,
    pub floors: u32,
}

/// A hash of a course's levels, in order. Finding it loads them all, so it is found once, on another thread.
pub type Content = Arc<OnceLock<Option<ContentHash>>>;

impl Records {
    pub fn course(&self, name: &str) -> Option<CourseBest> {
        let [score, floors] = [Measure::Score, Measure::Floors].map(|measure| self.of_course(name, measure));
        Some(CourseBest { score: score?, floors: floors? })
    }

    /// The fewest strokes.
    pub fn round(&self) -> Option<u32> {
        self.of_course(GOLF_ROUND, Measure::Strokes)
    }

    fn of_course(&self, name: &str, measure: Measure) -> Option<u32> {
        Some(self.book.get((*self.courses.get(name)?.get()?)?, measure)?.value)
    }

    pub(super) fn find_recorded_courses(&mut self) {
        for name in tiltlab_level::courses().into_iter().map(|course| course.name).chain([GOLF_ROUND.into()])
        {
            if self.book.records.iter().any(|record| record.name == name) {
                self.find_content(&name);
            }
        }
    }

    fn find_content(&mut self, name: &str) -> Content {
        let start = || {
            let (content, name) = (Content::default(), name.to_owned());
            let found = content.clone();
            std::thread::spawn(move || _ = found.get_or_init(|| content_of(&name)));
            content
        };
        self.courses.entry(name.into()).or_insert_with(start).clone()
    }
}

/// `None` unless it is a bundled course.
fn content_of(name: &str) -> Option<ContentHash> {
    let levels = if name == GOLF_ROUND {
        crate::course::Round::holes()
    } else {
        tiltlab_level::courses().into_iter().find(|course| course.name == name)?.floors
    };
    let mut hasher = blake3::Hasher::new();
    for level in levels {
        hasher.update(&tiltlab_level::load(std::path::Path::new(&level), &default()).ok()?.source.hash().0);
    }
    Some(ContentHash(hasher.finalize().into()))
}

/// From now until it is submitted, one run that can set no record keeps the course from setting any.
pub fn begin_course(world: &mut World, name: &str) {
    let mut records = world.resource_mut::<Records>();
    records.find_content(name);
    records.course_taint = None;
}

pub fn note_taint(session: If<Res<Session>>, mut records: ResMut<Records>, mut known: Local<Option<u64>>) {
    // Once for each run: the last one of an earlier course may still be on screen when the next begins.
    let Some(reason) = session.ineligible().filter(|_| session.script.people() > 0) else { return };
    if known.replace(session.number()) != Some(session.number()) {
        records.course_taint.get_or_insert(reason);
    }
}

pub fn submit_course(world: &mut World, name: &str, score: u32, floors_cleared: u32) -> Verdict {
    // Getting nowhere is no record, even the first time.
    let results = [(Measure::Score, score), (Measure::Floors, floors_cleared)];
    submit(world, name, if floors_cleared > 0 { &results } else { &[] })
}

/// For a round in which every hole was played.
pub fn submit_round(world: &mut World, strokes: u32) -> Verdict {
    submit(world, GOLF_ROUND, &[(Measure::Strokes, strokes)])
}

fn submit(world: &mut World, name: &str, results: &[(Measure, u32)]) -> Verdict {
    let mut records = world.resource_mut::<Records>();
    let ineligible = records.course_taint;
    let mut verdict = Verdict { ineligible, ..default() };
    if let (None, Some(content)) = (ineligible, *records.find_content(name).get_or_init(|| content_of(name)))
    {
        for &(measure, value) in results {
            if records.book.offer(Record::new(name, content, measure, value)) {
                verdict.award(measure);
            }
        }
    }
    if let Some(entry) = records.entry().filter(|_| verdict.is_record()) {
        world.resource::<Disk>().run(|| entry.save(None), super::saved);
    }
    verdict
}

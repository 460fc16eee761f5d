//! Play that goes on from level to level: a course of floors, or a round of golf.

mod lives;
mod round;

use std::path::PathBuf;

use bevy::prelude::*;
use tiltlab_profiler::Comparison;
use tiltlab_sim::Phase;

use crate::loading::{self, CurrentLevel};
use crate::messages::t;
use crate::records::{self, Verdict};
use crate::schedule::FrameSystems;
use crate::session::{self, Script, Session};
use crate::ui::Cue;
pub use lives::{Progress, Step};
pub use round::{Hole, Round};

const SOLO: Script = Script::Play { people: 1, bots: 0 };

pub fn plugin(app: &mut App) {
    app.add_systems(
        Update,
        (settle.run_if(resource_exists::<Course>), round::settle.run_if(resource_exists::<Round>))
            .run_if(is_over.and_then(Comparison::is_idle))
            .in_set(FrameSystems::Present),
    );
}

fn is_over(session: Option<Res<Session>>) -> bool {
    session.is_some_and(|session| {
        matches!(session.script, Script::Play { .. }) && session.latest().frame.phase == Phase::Over
    })
}

/// Exists while one is played.
#[derive(Resource)]
pub struct Course {
    pub name: String,
    pub progress: Progress,
    /// As it stood when the floor on screen began.
    pub before: Progress,
    /// Of the course as far as the last floor that was left behind.
    pub verdict: Verdict,
    floors: Vec<PathBuf>,
    /// The run that was counted last, and what follows from it.
    settled: Option<(u64, Step)>,
}

impl Course {
    pub fn start(world: &mut World, course: tiltlab_level::Course) {
        let progress = Progress::new(course.floors.len());
        let floors: Vec<PathBuf> = course.floors.into_iter().map(Into::into).collect();
        records::begin_course(world, &course.name);
        loading::start(world, floors[0].clone(), SOLO);
        world.insert_resource(Self {
            name: course.name,
            before: progress.clone(),
            progress,
            floors,
            verdict: default(),
            settled: None,
        });
    }

    pub fn title(name: &str) -> String {
        match name {
            "beginner" => t!("course.beginner"),
            "advanced" => t!("course.advanced"),
            _ => t!("course.expert"),
        }
    }

    /// `None` until the run has its result.
    pub fn step_after(&self, session: &Session) -> Option<Step> {
        self.settled.filter(|&(run, _)| run == session.number()).map(|(_, step)| step)
    }

    /// Takes the step that the last result calls for.
    pub fn go_on(world: &mut World) {
        let course = world.resource_mut::<Self>().into_inner();
        match course.settled {
            Some((_, Step::Onward)) => {
                let next = course.floors[course.progress.floor].clone();
                loading::start(world, next, SOLO);
            }
            Some((_, Step::Again)) => session::retry(world),
            Some((_, Step::Continue)) => {
                course.progress.use_continue();
                session::retry(world);
            }
            Some((_, Step::Complete | Step::GameOver)) | None => {}
        }
    }

    /// What the HUD shows: the floor's result counts only once the next run has begun.
    pub fn shown(&self, session: &Session) -> &Progress {
        if self.step_after(session).is_some() { &self.before } else { &self.progress }
    }
}

fn settle(
    mut commands: Commands,
    mut course: ResMut<Course>,
    session: Res<Session>,
    current: Res<CurrentLevel>,
    mut cues: MessageWriter<Cue>,
) {
    if course.step_after(&session).is_some() {
        return;
    }
    course.before = course.progress.clone();
    let step = course.progress.finish(&session.latest().frame.players[0], current.level().rules.bonus);
    course.settled = Some((session.number(), step));
    if course.progress.lives > course.before.lives {
        cues.write(Cue::ExtraLife);
    }
    // After every floor, so that leaving loses nothing.
    if matches!(step, Step::Onward | Step::Complete) {
        let (name, Progress { score, floor, .. }) = (course.name.clone(), course.progress.clone());
        commands.queue(move |world: &mut World| {
            world.resource_mut::<Course>().verdict =
                records::submit_course(world, &name, score, floor as u32);
        });
    }
}

/// Call it on leaving for the title screen.
pub fn abandon(world: &mut World) {
    world.remove_resource::<Course>();
    world.remove_resource::<Round>();
}

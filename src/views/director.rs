//! What the cameras show besides the chase: the fly-over that opens a level, and its preview in the menu.

use std::f32::consts::PI;
use std::path::PathBuf;

use bevy::math::bounding::{Aabb3d, BoundingVolume};
use bevy::prelude::*;
use tiltlab_level::{Level, Mode};

use crate::input::{Action, Actions};
use crate::loading::CurrentLevel;
use crate::math::ToBevy;
use crate::schedule::FrameSystems;
use crate::session::Session;

const FLYOVER_SECONDS: f32 = 3.6;

/// How far below level an overview looks, in radians.
const PITCH: f32 = 0.5;

/// A preview looks along the level from behind its start, and sways this far to each side, in radians.
const PREVIEW_SWAY: f32 = 0.7;

/// A preview looks this far to the left of the level, in radians, which leaves that side to the menu.
const PREVIEW_ASIDE: f32 = 0.24;

pub fn plugin(app: &mut App) {
    let before_the_first_tick = direct.after(FrameSystems::Load).before(FrameSystems::Logic);
    app.init_resource::<Director>()
        .add_systems(Update, before_the_first_tick.run_if(resource_exists::<Session>));
}

#[derive(Resource, Default)]
pub struct Director {
    /// Something else places the cameras.
    pub free: bool,
    /// The menu wants the whole level in view.
    pub previewing: bool,
    /// How much of the fly-over has passed, from 0 to 1.
    pub flyover: Option<f32>,
    /// The centre of the way through the level, and the distance that shows all of it.
    overview: (Vec3, f32),
    /// Of the first start.
    heading: f32,
    /// Since the level was loaded.
    seconds: f32,
}

/// A camera by what it looks at, so that two can be blended along an arc.
#[derive(Clone, Copy)]
struct Orbit {
    aim: Vec3,
    heading: f32,
    pitch: f32,
    distance: f32,
}

impl Orbit {
    fn place(self) -> Transform {
        let rotation = Quat::from_rotation_y(self.heading) * Quat::from_rotation_x(-self.pitch);
        Transform::from_translation(self.aim + rotation * Vec3::Z * self.distance).with_rotation(rotation)
    }
}

impl Director {
    /// Where to put a camera instead of at `chase`, which looks at a point `distance` ahead of it.
    pub(super) fn overrule(&self, chase: &Transform, distance: f32) -> Option<Transform> {
        let (centre, far) = self.overview;
        if self.previewing {
            let heading = self.heading + PREVIEW_SWAY * (0.2 * self.seconds).cos();
            let mut camera = Orbit { aim: centre, heading, pitch: PITCH, distance: 0.9 * far }.place();
            camera.rotate_local_y(PREVIEW_ASIDE);
            return Some(camera);
        }
        let passed = self.flyover?;
        let (heading, pitch, _) = chase.rotation.to_euler(EulerRot::YXZ);
        // It circles first, and dives last.
        let [circled, dived] =
            [passed, (passed - 0.3) / 0.7].map(|t| EaseFunction::SmoothStep.sample_clamped(t));
        let reach = far * (distance / far).powf(dived);
        let aim = chase.translation + chase.forward() * distance;
        let orbit = Orbit {
            // The ball is in view as soon as the camera is too near to show the whole.
            aim: aim.lerp(centre, (1.0 - dived) * reach / far),
            heading: heading + 0.75 * PI * (1.0 - circled),
            pitch: PITCH.lerp(-pitch, dived * dived),
            distance: reach,
        };
        Some(orbit.place())
    }
}

fn overview(level: &Level) -> (Vec3, f32) {
    let places = (level.goals.iter().map(|goal| goal.pad.place))
        .chain(level.route.iter().map(|waypoint| waypoint.place))
        .chain(level.pickups.iter().map(|pickup| pickup.place));
    let points = (places.filter(|place| place.mover.is_none()).map(|place| place.at))
        .chain(level.starts.iter().map(|start| start.at))
        .chain(level.checkpoints.iter().map(|checkpoint| checkpoint.at));
    let bounds = Aabb3d::from_point_cloud(Isometry3d::IDENTITY, points.map(ToBevy::to_bevy));
    (bounds.center().into(), 1.35 * bounds.half_size().length() + 16.0 * level.physics.ball_radius)
}

fn direct(
    mut director: ResMut<Director>,
    mut session: ResMut<Session>,
    mut actions: ResMut<Actions>,
    current: Res<CurrentLevel>,
    time: Res<Time<Real>>,
    mut last_played: Local<Option<PathBuf>>,
) {
    // A slow frame must not swallow the show.
    let elapsed = time.delta_secs().min(0.1);
    director.seconds += elapsed;
    if current.is_changed() {
        director.overview = overview(current.level());
        (director.heading, director.seconds) = (current.level().starts[0].heading, 0.0);
    }
    if session.is_added() {
        let played = session.script.people() > 0 && !session.script.is_networked();
        // A retry or a reload goes straight to the start.
        let is_new = last_played.as_ref() != Some(&current.path) && session.latest().frame.tick == 0;
        director.flyover = (played && is_new && current.level().mode != Mode::Lab).then_some(0.0);
        // A replay that is watched from the results is no reason to fly over again.
        if !session.is_replay() {
            *last_played = played.then(|| current.path.clone());
        }
    } else if let Some(passed) = director.flyover.filter(|_| !session.paused) {
        let skipped = [Action::Confirm, Action::Up].into_iter().any(|action| actions.take(action));
        director.flyover =
            Some(passed + elapsed / FLYOVER_SECONDS).filter(|&passed| passed < 1.0 && !skipped);
    }
    session.waiting = director.flyover.is_some();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flyover_starts_on_the_whole_level_and_ends_where_the_chase_begins() {
        let chase = Orbit { aim: Vec3::new(3.0, 1.0, 9.0), heading: 2.0, pitch: 0.3, distance: 3.2 }.place();
        let at = |passed| {
            let director =
                Director { flyover: Some(passed), overview: (Vec3::NEG_Z * 20.0, 50.0), ..default() };
            director.overrule(&chase, 3.2).unwrap()
        };
        assert!((at(0.0).translation + at(0.0).forward() * 50.0).abs_diff_eq(Vec3::NEG_Z * 20.0, 1e-3));
        assert!(at(1.0).to_matrix().abs_diff_eq(chase.to_matrix(), 1e-4));
    }
}

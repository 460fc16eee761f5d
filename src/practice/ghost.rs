//! The ghost is read from a replay's track, and only drawn. So it can't touch the run.

use bevy::prelude::*;
use tiltlab_sim::{GhostFrame, Replay, TICK_HZ};

use super::is_practice;
use crate::fixed_logic::Shown;
use crate::loading::CurrentLevel;
use crate::math::ToBevy;
use crate::messages::t;
use crate::records::{Record, Records};
use crate::replays::ReplayFolder;
use crate::scene::GhostBall;
use crate::schedule::FrameSystems;
use crate::session::Session;
use crate::settings::{Settings, Toggle};
use crate::storage::{Disk, Failure};
use crate::ui::Notices;

pub fn plugin(app: &mut App) {
    app.init_resource::<Ghost>()
        .add_systems(Update, (fetch.run_if(is_practice), follow).chain().in_set(FrameSystems::Present));
}

#[derive(Resource, Default)]
pub struct Ghost {
    /// Whose run it plays, or is being read for.
    pub record: Option<Record>,
    /// For each tick.
    pub frames: Vec<GhostFrame>,
}

fn fetch(
    mut ghost: ResMut<Ghost>,
    session: Res<Session>,
    current: Res<CurrentLevel>,
    records: Res<Records>,
    folder: If<Res<ReplayFolder>>,
    disk: Res<Disk>,
) {
    let best = records.best_run(&current.source);
    // A run that has just set the record keeps the ghost that it raced.
    if ghost.record.as_ref() == best || session.is_decided() {
        return;
    }
    *ghost = Ghost { record: best.cloned(), frames: Vec::new() };
    let Some((record, file)) = best.and_then(|best| Some((best.clone(), best.replay.as_ref()?))) else {
        return;
    };
    let (path, player) = (folder.0.0.join(file), record.player);
    let read = move || Ok::<_, Failure>(Replay::open(path)?.0.ghost(player));
    disk.run(read, move |world, frames| match frames {
        Ok(frames) if world.resource::<Ghost>().record == Some(record) => {
            world.resource_mut::<Ghost>().frames = frames
        }
        Ok(_) => {}
        Err(failure) => world.resource_mut::<Notices>().flash(t!("practice.no_ghost", reason = failure)),
    });
}

fn follow(
    mut commands: Commands,
    ghost: Res<Ghost>,
    shown: Res<Shown>,
    session: Option<Res<Session>>,
    settings: Res<Settings>,
    ball: Option<Single<(&mut Transform, &mut Visibility), With<GhostBall>>>,
) {
    let wanted = settings.ghost == Toggle::On && is_practice(session);
    let place = place_at(&ghost.frames, shown.seconds * TICK_HZ as f32).filter(|_| wanted);
    // It would only cloud the player's own ball.
    let is_apart = |place: &Transform| {
        let own = &shown.frame.players[0];
        own.ball.pose.translation.to_bevy().distance(place.translation) > 0.1 * own.radius
    };
    match (ball.map(Single::into_inner), place.filter(is_apart)) {
        (Some((mut transform, mut visibility)), Some(place)) => {
            *transform = place;
            visibility.set_if_neq(Visibility::Inherited);
        }
        (Some((_, mut visibility)), None) => _ = visibility.set_if_neq(Visibility::Hidden),
        // From the start, so that its shader is ready.
        (None, _) => _ = commands.spawn((GhostBall, Transform::IDENTITY, Visibility::Hidden)),
    }
}

/// `None` once it has finished.
fn place_at(frames: &[GhostFrame], tick: f32) -> Option<Transform> {
    let [from, to] = frames.get(tick as usize..)?.first_chunk()?;
    let share = if to.ball.jumped { 0.0 } else { tick.fract() };
    let turned = |frame: &GhostFrame| Quat::from_rotation_y(frame.heading);
    Some(Transform {
        translation: from.ball.pose.translation.lerp(to.ball.pose.translation, share).to_bevy(),
        rotation: turned(from).slerp(turned(to), share),
        scale: Vec3::splat(from.radius.lerp(to.radius, share)),
    })
}

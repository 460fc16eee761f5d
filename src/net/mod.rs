//! Networked play in the game. A [`Peer`] does the work; this gives it time, the stick and levels, and shows what it
//! makes of them.

mod forms;
mod levels;
mod lobby;
mod online;
mod overlay;
mod panel;
mod screens;
mod words;

use std::path::PathBuf;
use std::time::Instant;

use bevy::prelude::*;
use tiltlab_net::{Ending, Peer};

use crate::fixed_logic::{Clock, LOGIC_BUDGET};
use crate::input::Sticks;
use crate::loading::Loading;
use crate::messages::t;
use crate::octree_collision::MethodInForce;
use crate::replays::ReplayFolder;
use crate::schedule::FrameSystems;
use crate::session::{self, Script, Session, Tick};
use crate::storage::{Disk, SaveSystems};
use crate::ui::{Notices, TitleMenu};
pub use online::{Online, default_name, save};
pub use screens::{NetScreen, covers_the_game, show};

pub struct NetPhysicsPlugin;

impl Plugin for NetPhysicsPlugin {
    fn build(&self, app: &mut App) {
        let online = || resource_exists::<Online>;
        app.add_plugins(panel::plugin)
            .add_systems(
                Update,
                (
                    levels::fetch.run_if(online()).in_set(FrameSystems::Load),
                    (levels::offer, run_due_updates, follow_peer)
                        .chain()
                        .run_if(online())
                        .in_set(FrameSystems::Logic),
                ),
            )
            .add_systems(Last, hang_up.run_if(online().and_then(on_message::<AppExit>)).in_set(SaveSystems));
    }
}

/// Opens the lobby of a peer that is hosting or joining.
pub fn enter(world: &mut World, online: Online) {
    // The DebugWindow can start a match from any screen.
    crate::course::abandon(world);
    world.remove_resource::<crate::replays::ReplayBrowser>();
    world.remove_resource::<crate::ui::SettingsMenu>();
    world.remove_resource::<TitleMenu>();
    world.insert_resource(NetScreen::default());
    world.insert_resource(online);
}

/// Always at 60 Hz: the other peers don't pause, slow down or follow this one's frames.
fn run_due_updates(world: &mut World) {
    let (start, elapsed) = (Instant::now(), world.resource::<Time<Real>>().delta());
    world.resource_scope(|world, mut online: Mut<Online>| {
        online.peer.options().method = world.resource::<MethodInForce>().0;
        for _ in 0..online.clock.advance(elapsed) {
            let began = Instant::now();
            online.update(world.resource_mut::<Sticks>().take()[0]);
            present(world, &online.peer, began);
            if start.elapsed() > LOGIC_BUDGET {
                break;
            }
        }
        if online.peer.playing().is_some() {
            *world.resource_mut::<Clock>() = online.clock.clone();
        }
    });
}

/// Keeps the session in step with the peer: its match, or between matches a bot's run behind the lobby.
fn present(world: &mut World, peer: &Peer, began: Instant) {
    let shown = world.get_resource::<Session>().and_then(|session| match session.script {
        Script::Match { round, .. } => Some(round),
        _ => None,
    });
    let Some(playing) = peer.playing() else {
        if shown.is_some() {
            session::start(world, Script::BACKDROP);
        }
        return;
    };
    if shown != Some(playing.round()) {
        // Nothing may replace the scene under a match.
        world.remove_resource::<Loading>();
        let first = playing.frame().clone().into();
        session::start(world, Script::Match { round: playing.round(), me: playing.me(), first });
    }
    let (frame, collision) = (playing.frame().clone(), playing.collision());
    session::relay(world, Tick { ticks: frame.tick, frame, collision, cost: began.elapsed(), ..default() });
}

fn follow_peer(world: &mut World) {
    let loading = world.contains_resource::<Loading>();
    let online = world.resource_mut::<Online>().into_inner();
    if online.starts_when_full && !loading && online.peer.lobby().is_some_and(|lobby| lobby.is_full()) {
        online.starts_when_full = online.peer.start().is_err();
    }
    let news = online.peer.take_news();
    news.into_iter().for_each(|news| world.resource_mut::<Notices>().tell(words::news(&news)));
    keep_records(world);

    let online = world.resource::<Online>();
    if online.plays_once && online.last.is_some() {
        world.write_message(AppExit::Success);
    } else if online.peer.is_gone() {
        leave(world);
    }
}

fn keep_records(world: &mut World) {
    while let Some(record) = world.resource_mut::<Online>().peer.take_record() {
        if let Some(folder) = world.get_resource::<ReplayFolder>().cloned() {
            let record = record.clone();
            world.resource::<Disk>().run(move || (save(&record, &folder), record.ending), report_saved);
        }
        world.resource_mut::<Online>().file(record);
    }
}

fn report_saved(world: &mut World, saved: (anyhow::Result<(PathBuf, Option<PathBuf>)>, Ending)) {
    let mut notices = world.resource_mut::<Notices>();
    match saved {
        (Err(error), _) => notices.flash(t!("net.replay_not_saved", error = format!("{error:#}"))),
        (Ok((_, Some(report))), _) => notices.flash(t!("net.desync_report", file = report.display())),
        (Ok(_), Ending::Cut) => notices.tell(t!("net.replay_saved")),
        (Ok(_), _) => {}
    }
}

fn hang_up(world: &mut World) {
    world.resource_mut::<Online>().peer.leave();
    keep_records(world);
}

/// Closes the socket, and goes back to the title screen.
fn leave(world: &mut World) {
    hang_up(world);
    let online = world.remove_resource::<Online>().expect("there was a peer to hang up");
    if let Some(failure) = online.peer.failure() {
        if online.peer.lobby().is_none()
            && world.resource_mut::<NetScreen>().try_again(words::failure(failure))
        {
            return;
        }
        world.resource_mut::<Notices>().flash(words::failure(failure));
    }
    present(world, &online.peer, Instant::now());
    screens::close(world);
}

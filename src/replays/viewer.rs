//! What the keys, a gamepad and the mouse can do to a replay.

use bevy::prelude::*;
use bevy_egui::EguiPrimaryContextPass;
use tiltlab_profiler::Comparison;
use tiltlab_sim::TICK_HZ;

use super::{ReplayBrowser, free_camera, transport};
use crate::input::{Action, Actions, Button};
use crate::schedule::FrameSystems;
use crate::session::{self, Session};
use crate::ui::Cue;
use crate::views::Director;

/// Each step of speed doubles it.
const SLOWEST: f64 = 0.125;
const FASTEST: f64 = 4.0;

/// A press of left or right goes this share of the replay, and at least a second.
const SKIPS_TO_CROSS: u32 = 60;

/// Each control's key and gamepad button, besides the menus' own.
pub const CAMERA: [Button; 2] = [Button::Key(KeyCode::KeyC), Button::Pad(GamepadButton::West)];
pub const FOLLOW: [Button; 2] = [Button::Key(KeyCode::KeyF), Button::Pad(GamepadButton::North)];
pub const STEP_BACK: [Button; 2] = [Button::Key(KeyCode::Comma), Button::Pad(GamepadButton::LeftTrigger)];
pub const STEP_ON: [Button; 2] = [Button::Key(KeyCode::Period), Button::Pad(GamepadButton::RightTrigger)];

pub fn plugin(app: &mut App) {
    let watching = || is_watching.and_then(Comparison::is_idle);
    app.add_systems(Update, free_camera::fly.run_if(watching()).in_set(FrameSystems::Interpolate))
        .add_systems(Update, begin_or_end.after(FrameSystems::Load).before(FrameSystems::Logic))
        .add_systems(
            EguiPrimaryContextPass,
            (transport::show, read_buttons).chain().run_if(watching()).in_set(crate::ui::Overlays),
        );
}

/// Exists while a replay is shown.
#[derive(Resource)]
pub struct Viewer {
    /// Where the player was, if they came from the browser.
    pub browser: Option<ReplayBrowser>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
    PlayOrPause,
    GoTo(u32),
    /// Back or on.
    Skip(i32),
    /// By ticks, pausing there.
    Step(i32),
    Faster,
    Slower,
    Camera,
    Follow,
    Back,
}

fn is_watching(session: Option<Res<Session>>, viewer: Option<Res<Viewer>>) -> bool {
    viewer.is_some() && session.is_some_and(|session| session.is_replay())
}

fn begin_or_end(world: &mut World) {
    let is_replay = world.get_resource::<Session>().is_some_and(Session::is_replay);
    if is_replay && !world.contains_resource::<Viewer>() {
        world.insert_resource(Viewer { browser: None });
    } else if !is_replay && world.remove_resource::<Viewer>().is_some() {
        world.resource_mut::<Director>().free = false;
    }
}

fn read_buttons(
    mut commands: Commands,
    mut actions: ResMut<Actions>,
    session: Res<Session>,
    director: Res<Director>,
    keys: Res<ButtonInput<KeyCode>>,
    gamepads: Query<&Gamepad>,
) {
    // The menus' directions take in W A S D and the stick, which fly the free camera.
    let directions = [
        (Action::Left, KeyCode::ArrowLeft, GamepadButton::DPadLeft, Order::Skip(-1)),
        (Action::Right, KeyCode::ArrowRight, GamepadButton::DPadRight, Order::Skip(1)),
        (Action::Up, KeyCode::ArrowUp, GamepadButton::DPadUp, Order::Faster),
        (Action::Down, KeyCode::ArrowDown, GamepadButton::DPadDown, Order::Slower),
    ];
    let mut orders = Vec::new();
    for (action, key, button, order) in directions {
        let is_own =
            keys.pressed(key) || keys.just_pressed(key) || gamepads.iter().any(|pad| pad.pressed(button));
        orders.extend((actions.take(action) && (is_own || !director.free)).then_some(order));
    }
    let buttons: [(&[Button], _); 6] = [
        (&CAMERA, Order::Camera),
        (&FOLLOW, Order::Follow),
        (&STEP_BACK, Order::Step(-1)),
        (&STEP_ON, Order::Step(1)),
        (&[Button::Key(KeyCode::Home)], Order::GoTo(0)),
        (&[Button::Key(KeyCode::End)], Order::GoTo(session.latest().ticks)),
    ];
    orders.extend(
        buttons.into_iter().filter(|(bound, _)| actions.is_any_pressed(bound)).map(|(_, order)| order),
    );
    // On a gamepad, the button that retries follows the next player here.
    if actions.take(Action::Retry) && !actions.is_any_pressed(&FOLLOW) {
        orders.push(Order::GoTo(0));
    }
    if actions.take(Action::Back) {
        orders.push(Order::Back);
    } else if actions.take(Action::Confirm) || actions.take(Action::Pause) {
        orders.push(Order::PlayOrPause);
    }
    orders.into_iter().for_each(|order| commands.queue(move |world: &mut World| obey(world, order)));
}

pub fn is_at_end(session: &Session) -> bool {
    session.is_out_of_ticks() || session.latest().frame.tick >= session.latest().ticks
}

/// In golf the view goes by the turn.
pub fn can_follow_another(session: &Session) -> bool {
    session.latest().frame.players.len() > 1 && session.latest().frame.golf.is_none()
}

pub fn obey(world: &mut World, order: Order) {
    let Some(mut session) = world.get_resource_mut::<Session>().filter(|session| session.is_replay()) else {
        return;
    };
    let (tick, ticks) = (session.latest().frame.tick, session.latest().ticks);
    match order {
        Order::PlayOrPause if is_at_end(&session) => {
            (session.paused, session.held) = (false, false);
            session::scrub(world, 0);
        }
        Order::PlayOrPause => (session.paused, session.held) = (!(session.paused || session.held), false),
        Order::GoTo(tick) => session::scrub(world, tick),
        Order::Step(by) => {
            session.paused = true;
            session::scrub(world, tick.saturating_add_signed(by));
        }
        Order::Skip(way) => {
            let skip = (ticks / SKIPS_TO_CROSS).max(TICK_HZ) as i32;
            session::scrub(world, tick.saturating_add_signed(way * skip));
        }
        Order::Faster => session.speed = (session.speed * 2.0).min(FASTEST),
        Order::Slower => session.speed = (session.speed / 2.0).max(SLOWEST),
        Order::Camera => world.resource_mut::<Director>().free ^= true,
        Order::Follow if can_follow_another(&session) => {
            session.followed = (session.followed + 1) % session.latest().frame.players.len() as u8;
            // So that the camera cuts to the new ball.
            session::scrub(world, tick);
            world.resource_mut::<Director>().free = false;
        }
        Order::Follow => {}
        Order::Back => go_back(world),
    }
}

fn go_back(world: &mut World) {
    world.write_message(Cue::Back);
    world.resource_mut::<Director>().free = false;
    match world.remove_resource::<Viewer>().and_then(|viewer| viewer.browser) {
        Some(browser) => browser.resume(world),
        None if world.resource::<Session>().has_run_set_aside() => session::stop_watching(world),
        None => _ = world.write_message(AppExit::Success),
    }
}

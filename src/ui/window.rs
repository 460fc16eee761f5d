//! The window: filling the screen, losing the focus, and holding the mouse while it tilts.

use bevy::prelude::*;
use bevy::window::{CursorGrabMode, CursorOptions, WindowFocused, WindowMode};
use tiltlab_profiler::DebugWindow;
use tiltlab_sim::Phase;

use crate::schedule::FrameSystems;
use crate::session::Session;
use crate::settings::{OffOn, Settings};

pub fn plugin(app: &mut App) {
    app.add_systems(
        Update,
        (
            fill_screen.run_if(resource_changed::<Settings>),
            pause_without_focus,
            DebugWindow::is_open.pipe(hold_mouse),
        )
            .chain()
            .in_set(FrameSystems::Input),
    );
}

/// Pauses a run that people are playing on this machine alone.
pub fn interrupt(session: &mut Session) {
    session.paused |= is_played(session) && !session.script.is_networked();
}

fn is_played(session: &Session) -> bool {
    session.script.people() > 0 && session.latest().frame.phase != Phase::Over
}

fn fill_screen(settings: Res<Settings>, window: Single<&mut Window>, mut last: Local<OffOn>) {
    // The desktop has its own ways to fill the screen, which another setting's change must not undo.
    if std::mem::replace(&mut *last, settings.fullscreen) != settings.fullscreen {
        window.into_inner().mode = match settings.fullscreen {
            OffOn::On => WindowMode::BorderlessFullscreen(MonitorSelection::Current),
            OffOn::Off => WindowMode::Windowed,
        };
    }
}

fn pause_without_focus(
    mut changes: MessageReader<WindowFocused>,
    session: Option<ResMut<Session>>,
    mut had: Local<bool>,
) {
    let has = changes.read().last().map_or(*had, |change| change.focused);
    if let Some(mut session) = session.filter(|_| *had && !has) {
        interrupt(&mut session);
    }
    *had = has;
}

fn hold_mouse(
    In(debugging): In<bool>,
    settings: Res<Settings>,
    session: Option<Res<Session>>,
    mut windows: Query<(&Window, &mut CursorOptions)>,
) {
    let tilting =
        settings.mouse_tilt == OffOn::On && session.is_some_and(|run| is_played(&run) && !run.paused);
    for (window, mut cursor) in &mut windows {
        let held = tilting && window.focused && !debugging;
        if cursor.visible == held {
            cursor.visible = !held;
            cursor.grab_mode = if held { CursorGrabMode::Locked } else { CursorGrabMode::None };
        }
    }
}

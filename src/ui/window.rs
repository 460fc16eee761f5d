//! The window: filling the screen, losing the focus, and holding the mouse while it tilts.

use bevy::prelude::*;
use bevy::window::{CursorGrabMode, CursorOptions, WindowFocused, WindowMode};
use tiltlab_profiler::DebugWindow;

use crate::input::Actions;
use crate::schedule::FrameSystems;
use crate::session::Session;
use crate::settings::{OffOn, Settings};

pub fn plugin(app: &mut App) {
    app.add_systems(
        Update,
        (
            fill_screen.run_if(resource_changed::<Settings>),
            pause_while_away,
            DebugWindow::is_open.pipe(hold_mouse),
        )
            .chain()
            .in_set(FrameSystems::Load),
    );
}

/// The window has lost the focus or a gamepad has gone, and nobody has come back since.
#[derive(Resource, Default)]
pub struct Away(pub bool);

fn is_played(session: &Session) -> bool {
    session.script.people() > 0 && !session.is_decided()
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

/// Not only at the moment of leaving, since a course begins the next life by itself.
fn pause_while_away(
    mut changes: MessageReader<WindowFocused>,
    actions: Res<Actions>,
    session: Option<ResMut<Session>>,
    mut away: ResMut<Away>,
    mut had_focus: Local<bool>,
) {
    for change in changes.read() {
        away.0 = std::mem::replace(&mut *had_focus, change.focused) && !change.focused;
    }

    if let Some(mut session) = session.filter(|run| away.0 && is_played(run) && !run.script.is_networked()) {
        session.paused = true;
    }
    away.0 &= actions.buttons.is_empty();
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

//! Brings the collision indexes into the game: their switches, their counters and their picture.

mod cells;

use bevy::prelude::*;
use bevy_egui::egui::{self, Ui};
use tiltlab_profiler::DebugWindow;
use tiltlab_sim::Method;

use crate::job::Job;
use crate::loading::CurrentLevel;
use crate::schedule::FrameSystems;
use crate::session::Session;
use crate::settings::Settings;
use cells::ShowCells;

pub struct OctreeCollisionPlugin;

impl Plugin for OctreeCollisionPlugin {
    fn build(&self, app: &mut App) {
        DebugWindow::add_panel(app, "Collision", panel);
        app.init_resource::<MethodInForce>().add_plugins(cells::plugin).add_systems(
            Update,
            follow_settings.run_if(resource_exists::<CurrentLevel>).in_set(FrameSystems::Load),
        );
    }
}

/// What ticks use. It follows the settings once their index has been built.
#[derive(Resource, Default, PartialEq)]
pub struct MethodInForce(pub Method);

fn follow_settings(
    settings: Res<Settings>,
    current: Res<CurrentLevel>,
    mut in_force: ResMut<MethodInForce>,
    mut building: Local<Option<Job<Method>>>,
) {
    let wanted = settings.method();
    if let Some(job) = &mut *building {
        if let Some(built) = job.poll() {
            in_force.0 = built;
            *building = None;
        }
    } else if wanted != in_force.0 {
        let stage = current.stage.clone();
        *building = Some(Job::start(move || {
            stage.prepare(wanted.index);
            wanted
        }));
    }
}

fn panel(
    InMut(ui): InMut<Ui>,
    session: Option<Res<Session>>,
    settings: Res<Settings>,
    in_force: Res<MethodInForce>,
    mut show_cells: ResMut<ShowCells>,
) {
    let Some(session) = session else { return };
    let tick = session.latest();
    let (collision, Method { index, kernel }) = (&tick.collision, in_force.0);
    let micros = |time: std::time::Duration| format!("{:.1} µs", time.as_secs_f64() * 1e6);
    let rows = [
        ("triangles tested", format!("{} a tick ({index}, {kernel})", collision.triangles_tested)),
        ("contacts", format!("{} from {} queries", collision.contacts, collision.queries)),
        ("time", format!("{} of a tick's {}", micros(collision.time), micros(tick.cost))),
        ("state hash", session.hash().map_or("unavailable".into(), |hash| hash.to_string())),
    ];
    egui::Grid::new("collision").spacing([8.0, 0.0]).show(ui, |ui| {
        for (name, value) in rows {
            ui.label(name);
            ui.monospace(value);
            ui.end_row();
        }
    });
    ui.checkbox(&mut show_cells.0, "Draw the octree near the ball (O)");
    if settings.collision != index {
        ui.colored_label(ui.visuals().warn_fg_color, format!("Building the {}…", settings.collision));
    } else if !session.is_keeping_up() {
        ui.colored_label(
            ui.visuals().warn_fg_color,
            "Ticks are too slow for 60 Hz: the game is in slow motion",
        );
    }
}

//! Brings the collision indexes into the game: their switches, their counters and their picture.

mod picture;

use bevy::prelude::*;
use tiltlab_profiler::widgets;
use tiltlab_sim::Method;

use crate::job::Job;
use crate::loading::CurrentLevel;
use crate::schedule::FrameSystems;
use crate::session::Session;
use crate::settings::{self, Settings, SwitchStatus};

pub struct OctreeCollisionPlugin;

impl Plugin for OctreeCollisionPlugin {
    fn build(&self, app: &mut App) {
        settings::add_probe(app, "collision", "", index_status);
        settings::add_probe(app, "kernel", "", kernel_status);
        app.init_resource::<MethodInForce>().add_plugins(picture::plugin).add_systems(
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

fn index_status(
    session: Res<Session>,
    current: Res<CurrentLevel>,
    in_force: Res<MethodInForce>,
) -> SwitchStatus {
    let (collision, index) = (&session.latest().collision, in_force.0.index);
    SwitchStatus {
        in_force: Some(index.to_string()),
        counters: vec![
            ("triangles tested", widgets::count(collision.triangles_tested)),
            ("contacts", widgets::count(collision.contacts)),
            ("queries", widgets::count(collision.queries)),
        ],
        cost: Some(format!(
            "{} a tick, {}",
            widgets::time(collision.time),
            widgets::bytes(current.stage.bytes(index) as u64)
        )),
    }
}

fn kernel_status(in_force: Res<MethodInForce>) -> SwitchStatus {
    SwitchStatus { in_force: Some(in_force.0.kernel.to_string()), ..default() }
}

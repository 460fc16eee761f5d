//! What is in force of the settings that trade looks for speed, and `quality=auto`, which steps them.

mod backdrop;
mod course;
mod far_plane;
mod governor;
mod panel;
mod steps;
mod walls;
mod watch;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::render::renderer::RenderAdapterInfo;

use crate::loading::CurrentLevel;
use crate::schedule::FrameSystems;
use crate::settings::Settings;
use crate::shading::is_software;
use crate::views::Canvas;
use course::Course;
use steps::Situation;
pub use walls::Walls;
use watch::Watch;

pub fn plugin(app: &mut App) {
    app.init_resource::<Quality>()
        .init_resource::<Course>()
        .add_plugins((watch::plugin, panel::plugin, far_plane::plugin, backdrop::plugin))
        .add_systems(
            Update,
            (find_course.run_if(resource_exists_and_changed::<CurrentLevel>), resolve)
                .chain()
                .after(FrameSystems::Load)
                .before(FrameSystems::Logic),
        );
}

/// The settings, with a value for each one that is left to the game.
#[derive(Resource, Clone, Debug, Default, PartialEq)]
pub struct Quality {
    pub simple_shading: bool,
    pub shadows: bool,
    /// In bodies.
    pub effects_budget: u32,
    /// In pixels.
    pub lod_error: f32,
    /// Where fog is complete, or where the baked backdrop stands.
    pub far_plane: Option<f32>,
    /// The 3D picture's share of the canvas's width and height.
    pub render_scale: f32,
    pub baked_backdrop: bool,
}

impl Quality {
    /// The far plane, unless a baked backdrop stands there.
    pub fn fogged_at(&self) -> Option<f32> {
        self.far_plane.filter(|_| !self.baked_backdrop)
    }
}

#[derive(SystemParam)]
pub struct Circumstances<'w> {
    settings: Res<'w, Settings>,
    adapter: Res<'w, RenderAdapterInfo>,
    canvas: Res<'w, Canvas>,
    course: Res<'w, Course>,
}

impl Circumstances<'_> {
    fn situation(&self) -> Situation<'_> {
        let (software, rows) = (is_software(&self.adapter), self.canvas.size.y);
        Situation { settings: &self.settings, software, rows, course: *self.course }
    }
}

fn find_course(current: Res<CurrentLevel>, mut course: ResMut<Course>) {
    *course = Course::of(current.level());
}

pub fn resolve(circumstances: Circumstances, watch: Res<Watch>, mut quality: ResMut<Quality>) {
    quality.set_if_neq(circumstances.situation().quality(watch.governor.taken()));
}

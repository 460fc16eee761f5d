//! Draws the octree's cells around each ball that has a view.

use bevy::input::common_conditions::input_just_pressed;
use bevy::prelude::*;
use tiltlab_profiler::DebugWindow;

use crate::fixed_logic::Shown;
use crate::loading::CurrentLevel;
use crate::math::ToBevy;
use crate::schedule::FrameSystems;
use crate::views::View;

/// How far around the ball cells are drawn, in its radii.
const REACH: f32 = 5.0;

pub fn plugin(app: &mut App) {
    let shown = resource_exists::<CurrentLevel>.and_then(resource_equals(ShowCells(true)));
    app.init_resource::<ShowCells>().add_systems(
        Update,
        (toggle.run_if(input_just_pressed(KeyCode::KeyO)), draw.run_if(shown))
            .run_if(DebugWindow::is_open)
            .in_set(FrameSystems::Present),
    );
}

#[derive(Resource, Default, PartialEq)]
pub struct ShowCells(pub bool);

fn toggle(mut show: ResMut<ShowCells>) {
    show.0 = !show.0;
}

fn draw(mut gizmos: Gizmos, current: Res<CurrentLevel>, shown: Res<Shown>, views: Query<&View>) {
    for player in views.iter().filter_map(|view| shown.frame.players.get(view.player)) {
        let (centre, reach) = (player.ball.pose.translation, REACH * player.radius);
        current.stage.octree_cells_in(&shown.movers, centre - reach, centre + reach, |frame, cell| {
            if cell.triangles > 0 {
                let (min, max) = (cell.min.to_bevy(), cell.max.to_bevy());
                let cube = Transform::from_translation(min.midpoint(max)).with_scale(max - min);
                gizmos.cube(frame.to_bevy() * cube, Color::hsl(cell.depth as f32 * 67.0 % 360.0, 1.0, 0.5));
            }
        });
    }
}

//! Draws what collision does around each ball that has a view.

use bevy::input::common_conditions::input_just_pressed;
use bevy::prelude::*;
use bevy_egui::egui::Ui;
use tiltlab_profiler::{DebugWindow, widgets};

use super::MethodInForce;
use crate::fixed_logic::Shown;
use crate::loading::CurrentLevel;
use crate::math::ToBevy;
use crate::schedule::FrameSystems;
use crate::views::View;

/// How far around the ball cells are drawn, in its radii.
const CELL_REACH: f32 = 5.0;

/// How far past its skin a ball looks for contacts, in its radii, when at its fastest.
const LOOKAHEAD: f32 = 0.5;

/// A contact whose gap is under this many radii is touching.
const TOUCHING: f32 = 0.02;

/// Brute force tests millions, which would stop the game if they were all drawn.
const MOST_TRIANGLES: usize = 5000;

const TESTED: Color = Color::srgb(1.0, 0.25, 0.85);
const TOUCHED: Color = Color::srgb(1.0, 0.15, 0.1);
const NEAR: Color = Color::srgb(1.0, 0.9, 0.1);

pub fn plugin(app: &mut App) {
    DebugWindow::add_panel(app, "Views", panel);
    let wanted = |picture: Res<Picture>| picture.cells || picture.triangles || picture.contacts;
    let mut over_all = GizmoConfig { depth_bias: -1.0, ..default() };
    over_all.line.width = 3.0;
    app.init_resource::<Picture>().insert_gizmo_config(OverAll, over_all).add_systems(
        Update,
        (
            toggle_cells.run_if(input_just_pressed(KeyCode::KeyO)),
            draw_collision.run_if(resource_exists::<CurrentLevel>.and_then(wanted)),
        )
            .run_if(DebugWindow::is_open)
            .in_set(FrameSystems::Present),
    );
}

/// Lines that nothing hides, since contacts are under the ball and triangles lie in the floor.
#[derive(Default, Reflect, GizmoConfigGroup)]
struct OverAll;

#[derive(Resource, Default)]
struct Picture {
    cells: bool,
    triangles: bool,
    contacts: bool,
    /// In the last frame that drew them.
    triangle_count: usize,
}

fn toggle_cells(mut picture: ResMut<Picture>) {
    picture.cells ^= true;
}

fn panel(InMut(ui): InMut<Ui>, mut picture: ResMut<Picture>, method: Res<MethodInForce>) {
    widgets::heading(ui, "Collision");
    ui.checkbox(&mut picture.cells, "Octree cells near the ball, coloured by depth (O)");
    ui.checkbox(&mut picture.triangles, "Triangles that the ball is tested against");
    if picture.triangles {
        let (count, index) = (picture.triangle_count, method.0.index);
        let rest = if count > MOST_TRIANGLES {
            format!(", of which {MOST_TRIANGLES} are drawn")
        } else {
            String::new()
        };
        widgets::hint(ui, format!("collision={index} hands over {}{rest}.", widgets::count(count as u64)));
    }
    ui.checkbox(&mut picture.contacts, "Contacts: red if touching, yellow if within reach");
}

fn draw_collision(
    mut gizmos: Gizmos,
    mut over_all: Gizmos<OverAll>,
    mut picture: ResMut<Picture>,
    current: Res<CurrentLevel>,
    shown: Res<Shown>,
    method: Res<MethodInForce>,
    views: Query<&View>,
) {
    let (stage, movers) = (&current.stage, &shown.movers);
    picture.triangle_count = 0;
    for player in views.iter().filter_map(|view| shown.frame.players.get(shown.first_viewed + view.player)) {
        let (centre, radius) = (player.ball.pose.translation, player.radius);
        if picture.cells {
            stage.octree_cells_in(
                movers,
                centre - CELL_REACH * radius,
                centre + CELL_REACH * radius,
                |frame, cell| {
                    if cell.triangles > 0 {
                        let (min, max) = (cell.min.to_bevy(), cell.max.to_bevy());
                        let cube = Transform::from_translation(min.midpoint(max)).with_scale(max - min);
                        gizmos.cube(
                            frame.to_bevy() * cube,
                            Color::hsl(cell.depth as f32 * 67.0 % 360.0, 1.0, 0.5),
                        );
                    }
                },
            );
        }
        if picture.triangles {
            stage.triangles_tested(
                movers,
                centre,
                (1.0 + LOOKAHEAD) * radius,
                method.0.index,
                |[a, b, c]| {
                    picture.triangle_count += 1;
                    if picture.triangle_count <= MOST_TRIANGLES {
                        over_all.linestrip([a, b, c, a].map(ToBevy::to_bevy), TESTED);
                    }
                },
            );
        }
        if picture.contacts {
            stage.ball_contacts(movers, centre, radius, LOOKAHEAD * radius, |contact| {
                let (point, normal) = (contact.point.to_bevy(), contact.normal.to_bevy());
                let color = if contact.gap < TOUCHING * radius { TOUCHED } else { NEAR };
                over_all.arrow(point, point + normal * radius, color).with_tip_length(0.25 * radius);
                over_all.circle(
                    Isometry3d::new(point, Quat::from_rotation_arc(Vec3::Z, normal)),
                    0.25 * radius,
                    color,
                );
            });
        }
    }
}

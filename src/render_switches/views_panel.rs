//! The render plugins' part of the Views tab, and the live check of culling.

use bevy::prelude::*;
use bevy_egui::egui::{self, Ui};
use tiltlab_profiler::{DebugWindow, widgets};
use tiltlab_render::DrawAs;
use tiltlab_render::lod::{LodDiagnostics, LodLevel, MOST_LEVELS};
use tiltlab_render::material_batching::Batch;
use tiltlab_render::sphere_tree::{CullingCheck, SphereIndex};
use tiltlab_render::{OptimiseSystems, StandIn};

use super::freeze::{self, Freeze};
use crate::scene::Scenery;
use crate::schedule::FrameSystems;
use crate::views::View;

/// Only the nearest are drawn: more would be a blur, and slow.
const MOST_SPHERES: usize = 250;

/// The full mesh and what is in no batch, then the levels from fine to coarse.
const COLORS: [[u8; 3]; MOST_LEVELS + 1] = [
    [225, 225, 225],
    [70, 130, 255],
    [40, 210, 200],
    [90, 220, 70],
    [250, 220, 40],
    [255, 140, 30],
    [240, 50, 70],
    [190, 70, 230],
];

pub fn plugin(app: &mut App) {
    DebugWindow::add_panel(app, "Views", panel);
    DebugWindow::add_panel(app, "Simulation", check);
    app.init_resource::<Picture>()
        .add_systems(Update, draw_spheres.run_if(DebugWindow::is_open).in_set(FrameSystems::Present))
        .add_systems(PostUpdate, paint.before(OptimiseSystems::Build));
}

#[derive(Clone, Copy, Default, PartialEq, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
enum Colouring {
    #[default]
    Material,
    #[strum(serialize = "LOD")]
    Lod,
    Batch,
}

#[derive(Resource, Default)]
struct Picture {
    spheres: bool,
    /// Of the sphere tree. The meshes are 0.
    level: usize,
    colouring: Colouring,
}

fn panel(
    InMut(ui): InMut<Ui>,
    mut picture: ResMut<Picture>,
    mut freeze: ResMut<Freeze>,
    index: Res<SphereIndex>,
    chosen: Res<LodDiagnostics>,
) {
    widgets::heading(ui, "Culling");
    ui.checkbox(&mut freeze.0, "Freeze the culling camera and fly");
    if freeze.0 {
        widgets::hint(ui, freeze::KEYS);
    }
    ui.horizontal(|ui| {
        ui.checkbox(&mut picture.spheres, "Sphere tree");
        if picture.spheres && index.depth() == 0 {
            widgets::hint(ui, "needs culling=sphere_tree");
        } else if picture.spheres {
            ui.add(
                egui::Slider::new(&mut picture.level, 0..=index.depth() - 1).text("level; 0 is the meshes"),
            );
        }
    });
    widgets::heading(ui, "Colour by");
    ui.horizontal(|ui| {
        for &colouring in <Colouring as strum::VariantArray>::VARIANTS {
            ui.selectable_value(&mut picture.colouring, colouring, colouring.to_string());
        }
    });
    match picture.colouring {
        Colouring::Material => {}
        Colouring::Batch => widgets::hint(ui, "What is in no batch is grey."),
        Colouring::Lod => {
            ui.horizontal_wrapped(|ui| {
                for (level, (meshes, [red, green, blue])) in
                    chosen.at_level.into_iter().zip(COLORS).enumerate()
                {
                    let name = if level == 0 { "full".into() } else { format!("level {level}") };
                    ui.colored_label(egui::Color32::from_rgb(red, green, blue), format!("{name}: {meshes}"));
                }
                ui.weak(format!("dropped: {}", chosen.dropped));
            });
        }
    }
}

fn check(InMut(ui): InMut<Ui>, mut commands: Commands, check: Option<Res<CullingCheck>>) {
    let mut wanted = check.is_some();
    ui.checkbox(&mut wanted, "Culling: test every mesh by brute force too");
    match check {
        None if wanted => commands.init_resource::<CullingCheck>(),
        Some(_) if !wanted => commands.remove_resource::<CullingCheck>(),
        Some(check) if check.seen == 0 => widgets::hint(ui, "It needs culling=sphere_tree."),
        Some(check) => {
            let [missed, seen, frames] = [check.missed, check.seen, check.frames].map(widgets::count);
            widgets::verdict(
                ui,
                check.missed == 0,
                format!("{missed} missed of {seen} sightings in {frames} frames"),
            );
        }
        None => {}
    }
}

fn draw_spheres(
    mut gizmos: Gizmos,
    picture: Res<Picture>,
    index: Res<SphereIndex>,
    views: Query<(&View, &Transform)>,
) {
    let Some((_, camera)) = views.iter().find(|(view, _)| view.player == 0 && picture.spheres) else {
        return;
    };
    let distance = |&(centre, _): &(Vec3, f32)| centre.distance_squared(camera.translation);
    let mut spheres: Vec<_> = index.spheres(picture.level).collect();
    if spheres.len() > MOST_SPHERES {
        spheres.select_nth_unstable_by(MOST_SPHERES, |a, b| distance(a).total_cmp(&distance(b)));
    }
    for &(centre, radius) in spheres.iter().take(MOST_SPHERES) {
        gizmos
            .sphere(centre, radius, Color::hsl(picture.level as f32 * 67.0 % 360.0, 1.0, 0.5))
            .resolution(24);
    }
}

fn paint(
    mut commands: Commands,
    picture: Res<Picture>,
    window: Res<DebugWindow>,
    stage: Query<(Entity, Option<&LodLevel>, Option<&DrawAs>), Or<(With<Scenery>, With<StandIn>)>>,
    batches: Query<(), With<Batch>>,
    painted: Query<Entity, With<DrawAs>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut palette: Local<Vec<Handle<StandardMaterial>>>,
) {
    if picture.colouring == Colouring::Material || !window.open {
        palette.clear();
        painted.iter().for_each(|entity| _ = commands.entity(entity).try_remove::<DrawAs>());
        return;
    }
    if palette.is_empty() {
        // Mostly glow, since a mesh's own colours tint the rest.
        let tint = |color: LinearRgba| StandardMaterial {
            base_color: (color * 0.4).with_alpha(1.0).into(),
            emissive: color * 0.45,
            ..default()
        };
        *palette = COLORS
            .map(|[red, green, blue]| materials.add(tint(Srgba::rgb_u8(red, green, blue).into())))
            .into();
    }
    for (entity, level, now) in &stage {
        let original = level.map_or(entity, |level| level.of);
        if !stage.contains(original) {
            continue;
        }
        let color = match picture.colouring {
            Colouring::Lod => level.map_or(0, |level| level.number.into()),
            _ if batches.contains(original) => 1 + original.index_u32() as usize % MOST_LEVELS,
            _ => 0,
        };
        if now.is_none_or(|now| now.0 != palette[color]) {
            commands.entity(entity).try_insert(DrawAs(palette[color].clone()));
        }
    }
}

//! Levels of detail, generated for every mesh and chosen for each view by their error in pixels.
//!
//! An entity keeps its full mesh. Each coarser level that some view wants gets an entity of its own, and
//! takes the original's place in that view's list of visible entities.

mod chains;
mod choice;
mod creases;
mod deviation;
mod per_view;
mod ranges;
mod simplify;

use std::sync::Arc;

use bevy::camera::visibility::VisibilityRange;
use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;

use crate::material_batching::Batch;
use crate::mesh_splitting::Piece;
use crate::stand_in::Plain;
use crate::{LeftAlone, OptimiseSystems, StandIn};
pub use chains::LodChains;
use chains::{Chain, Role};
pub use simplify::MOST_LEVELS;

pub struct LodPlugin;

impl Plugin for LodPlugin {
    fn build(&self, app: &mut App) {
        crate::schedule::add_shared(app);
        let in_mode = |mode| move |lod: Res<Lod>| lod.mode == mode;
        app.init_resource::<Lod>()
            .init_resource::<LodChains>()
            .init_resource::<LodDiagnostics>()
            .add_systems(
                PostUpdate,
                (
                    (chains::collect, attach).chain().in_set(OptimiseSystems::Build),
                    (detach, ranges::follow.run_if(in_mode(LodMode::Ranges)))
                        .chain()
                        .in_set(OptimiseSystems::Repair),
                    (per_view::select, per_view::sweep)
                        .chain()
                        .run_if(in_mode(LodMode::PerView))
                        .in_set(OptimiseSystems::Select),
                ),
            );
    }
}

/// The switch.
#[derive(Resource, Clone, Copy, Debug, PartialEq)]
pub struct Lod {
    pub mode: LodMode,
    /// How far a level may be from the full mesh on screen, in pixels. Objects smaller than this are dropped.
    pub pixel_error: f32,
}

impl Default for Lod {
    fn default() -> Self {
        Self { mode: LodMode::PerView, pixel_error: 1.0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LodMode {
    Off,
    PerView,
    /// The same meshes under Bevy's `VisibilityRange`. Only this works for meshes with `NoCpuCulling`.
    Ranges,
}

/// What the cameras chose in the last frame, in [`LodMode::PerView`].
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LodDiagnostics {
    /// The full meshes come first.
    pub at_level: [usize; MOST_LEVELS + 1],
    pub dropped: usize,
}

/// An entity that draws a coarser level of another's mesh.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[require(StandIn)]
pub struct LodLevel {
    pub of: Entity,
    /// From 1.
    pub number: u8,
}

/// The levels of an entity.
#[derive(Component)]
#[component(on_remove = remove_levels)]
pub(crate) struct Detail {
    /// The mesh that they were made for.
    mesh: AssetId<Mesh>,
    /// `None` if that mesh must be left alone.
    chain: Option<Arc<Chain>>,
    entities: [Option<Entity>; MOST_LEVELS],
    /// A bit for each of `entities` that a view has wanted since the last sweep.
    wanted: u8,
    /// The last choice of each view. Before the first, it is coarser than any.
    chosen: [u8; per_view::MEMORIES],
    /// The pixels to a unit at unit distance for which its `VisibilityRange` was set, if it has one.
    ranged: Option<f32>,
}

fn remove_levels(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let &Detail { entities, ranged, .. } = world.get(entity).expect("it is being removed");
    let mut commands = world.commands();
    entities.into_iter().flatten().for_each(|level| commands.entity(level).try_despawn());
    if ranged.is_some() {
        commands.entity(entity).try_remove::<VisibilityRange>();
    }
}

fn attach(
    mut commands: Commands,
    lod: Res<Lod>,
    mut chains: chains::Maker,
    bare: Query<
        (Entity, &Mesh3d, Has<Piece>, Has<Batch>),
        (Plain, With<MeshMaterial3d<StandardMaterial>>, Without<Detail>, Without<LodLevel>),
    >,
) {
    if lod.mode == LodMode::Off {
        return;
    }
    let details = bare.iter().filter_map(|(entity, mesh, is_piece, is_batch)| {
        let role = match (is_piece, is_batch) {
            (true, _) => Role::Piece,
            (_, true) => Role::Batch,
            _ => Role::Object,
        };
        let chain = chains.ready(mesh.id(), role)?;
        Some((
            entity,
            Detail {
                mesh: mesh.id(),
                chain,
                entities: default(),
                wanted: 0,
                chosen: [u8::MAX; _],
                ranged: None,
            },
        ))
    });
    commands.try_insert_batch(details.collect::<Vec<_>>());
}

fn detach(
    mut commands: Commands,
    lod: Res<Lod>,
    rewritten: Res<crate::stand_in::Rewritten>,
    all: Query<(Entity, &Detail, &Mesh3d)>,
    remeshed: Query<Entity, (With<Detail>, Changed<Mesh3d>)>,
    unsuited: Query<
        Entity,
        (With<Detail>, Or<(Without<Mesh3d>, Without<MeshMaterial3d<StandardMaterial>>, With<LeftAlone>)>),
    >,
    mut diagnostics: ResMut<LodDiagnostics>,
    mut last_mode: Local<Option<LodMode>>,
) {
    *diagnostics = default();
    let switched = last_mode.replace(lod.mode).is_some_and(|last| last != lod.mode);
    let outdated = |(_, detail, mesh): &(Entity, &Detail, &Mesh3d)| {
        switched || mesh.id() != detail.mesh || detail.chain.is_some() && rewritten.0.contains(&detail.mesh)
    };
    let outdated: Vec<_> = if switched || rewritten.is_changed() {
        all.iter().filter(outdated).collect()
    } else {
        all.iter_many(&remeshed).filter(outdated).collect()
    };
    for entity in outdated.into_iter().map(|(entity, ..)| entity).chain(&unsuited) {
        commands.entity(entity).try_remove::<Detail>();
    }
}

//! The levels of each mesh, made once in the background and shared by its entities.

use std::sync::Arc;

use bevy::asset::RenderAssetUsages;
use bevy::camera::primitives::Aabb;
use bevy::ecs::system::SystemParam;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;

use super::deviation::largest_part;
use super::{Lod, LodMode, simplify};
use crate::background::Background;
use crate::geometry::{self, Geometry};
use crate::mesh_splitting::MOST_TRIANGLES;
use crate::stand_in::Rewritten;

pub struct Chain {
    pub aabb: Aabb,
    /// Of a sphere about the box's centre.
    pub radius: f32,
    /// The coarser levels.
    pub meshes: Vec<Handle<Mesh>>,
    /// In the mesh's units: none for the full mesh, each level's, and last that of drawing nothing.
    pub errors: Vec<f32>,
    bytes: usize,
}

/// What a mesh is to its surroundings.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Object,
    /// Its borders may meet those of other batches.
    Batch,
    /// Its borders meet those of other pieces, and dropping it would leave a hole.
    Piece,
}

/// A chain that lacks its handles, and the meshes for them.
type Made = (Chain, Vec<Mesh>);

#[derive(Resource, Default)]
pub struct LodChains {
    making: HashMap<AssetId<Mesh>, Background<Made>>,
    made: HashMap<AssetId<Mesh>, Arc<Chain>>,
}

impl LodChains {
    pub fn is_busy(&self) -> bool {
        !self.making.is_empty()
    }

    /// The meshes of all the coarser levels.
    pub fn meshes(&self) -> usize {
        self.made.values().map(|chain| chain.meshes.len()).sum()
    }

    pub fn bytes(&self) -> usize {
        self.made.values().map(|chain| chain.bytes).sum()
    }
}

#[derive(SystemParam)]
pub struct Maker<'w> {
    chains: ResMut<'w, LodChains>,
    meshes: Res<'w, Assets<Mesh>>,
    rewritten: Res<'w, Rewritten>,
}

impl Maker<'_> {
    /// `None` while the mesh is loading or being simplified, and `Some(None)` if it never will be.
    pub fn ready(&mut self, id: AssetId<Mesh>, role: Role) -> Option<Option<Arc<Chain>>> {
        if let Some(chain) = self.chains.made.get(&id) {
            return Some(Some(chain.clone()));
        }
        let mesh = self.meshes.get(id).filter(|_| !self.chains.making.contains_key(&id))?;
        // A huge mesh gets its levels piece by piece.
        if self.rewritten.outline(id, &self.meshes).is_none_or(|outline| outline.triangles > MOST_TRIANGLES) {
            return Some(None);
        }
        let full = Geometry::of(mesh);
        self.chains.making.insert(id, Background::start(move || make(&full, role)));
        None
    }
}

fn make(full: &Geometry, role: Role) -> Made {
    let aabb = Aabb::enclosing(&full.positions).unwrap_or_default();
    let radius =
        full.positions.iter().map(|position| position.distance(aabb.center.into())).fold(0.0, f32::max);
    let useful = simplify::levels(full, role).into_iter().filter(|level| level.error < 2.0 * radius);
    let (mut errors, meshes): (Vec<_>, Vec<_>) =
        useful.map(|level| (level.error, level.geometry.into_mesh())).unzip();
    errors.insert(0, 0.0);
    errors.push(match role {
        Role::Object => 2.0 * radius,
        // Its last parts go by the rule by which its levels lose the others.
        Role::Batch => largest_part(full).max(errors[errors.len() - 1]),
        Role::Piece => f32::INFINITY,
    });
    (
        Chain { aabb, radius, meshes: Vec::new(), errors, bytes: meshes.iter().map(geometry::bytes).sum() },
        meshes,
    )
}

pub fn collect(
    lod: Res<Lod>,
    mut chains: ResMut<LodChains>,
    mut meshes: ResMut<Assets<Mesh>>,
    rewritten: Res<Rewritten>,
) {
    let LodChains { making, made } = &mut *chains;
    let wanted = |id, meshes: &Assets<Mesh>| {
        lod.mode != LodMode::Off && meshes.contains(id) && !rewritten.0.contains(&id)
    };
    making.retain(|&id, job| {
        let Some((mut chain, levels)) = job.take() else { return wanted(id, &meshes) };
        for mut level in levels {
            // Nothing reads a level again, so it needs no copy on the CPU.
            level.asset_usage = RenderAssetUsages::RENDER_WORLD;
            chain.meshes.push(meshes.add(level));
        }
        made.insert(id, Arc::new(chain));
        false
    });
    made.retain(|&id, _| wanted(id, &meshes));
}

//! The stage as colliders, made a cell at a time around the bodies. So a level costs nothing to load, and its
//! size doesn't matter.

use bevy::math::bounding::{Aabb3d, BoundingVolume, IntersectsVolume};
use bevy::platform::collections::HashSet;
use bevy::prelude::*;
use bevy_rapier3d::rapier::prelude::ColliderBuilder;
use tiltlab_level::{Mover, MoverId, MoverKind};
use tiltlab_sim::{Frame, Stage};

use crate::math::{ToBevy, to_sim};

/// In ball radii.
const CELL: f32 = 8.0;

/// Past this many triangles or cells, it starts again from those around the bodies that are left. Debris may never
/// stop in a long race.
const MOST_KEPT: usize = 100_000;

pub struct Ground {
    cell: f32,
    /// How far beyond its cell a body may reach in a step.
    margin: f32,
    cells: HashSet<(Option<MoverId>, IVec3)>,
    /// Each goes to the first cell that meets it.
    triangles: HashSet<(Option<MoverId>, [[u32; 3]; 3])>,
    bumpers: HashSet<usize>,
    /// What the bodies needed right after the last clearing.
    needed: Option<usize>,
}

impl Ground {
    pub fn new(ball_radius: f32, margin: f32) -> Self {
        let cell = (CELL * ball_radius).max(margin);
        Self { cell, margin, cells: default(), triangles: default(), bumpers: default(), needed: None }
    }

    pub fn triangles(&self) -> usize {
        self.triangles.len()
    }

    fn kept(&self) -> usize {
        self.triangles.len() + self.cells.len()
    }

    pub fn is_full(&self) -> bool {
        self.kept() > MOST_KEPT + self.needed.unwrap_or(0)
    }

    pub fn clear(&mut self) {
        (self.cells, self.triangles, self.bumpers, self.needed) = default();
    }

    /// Gives `add` the colliders that bodies at `places` need and don't have yet, in their mover's frame.
    pub fn cover(
        &mut self,
        stage: &Stage,
        frame: &Frame,
        places: &[Vec3],
        mut add: impl FnMut(Option<MoverId>, Transform, ColliderBuilder),
    ) {
        if places.is_empty() {
            return;
        }
        let all = Aabb3d::from_point_cloud(Isometry3d::IDENTITY, places.iter().copied());
        let movers = movers(frame).map(|(mover, pose)| (Some(mover), pose));
        for (mover, pose) in [(None, Transform::IDENTITY)].into_iter().chain(movers) {
            let Some(bounds) = bounds(stage, mover).map(|bounds| bounds.grow(Vec3::splat(self.margin)))
            else {
                continue;
            };
            if !bounds.transformed_by(pose.translation, pose.rotation).intersects(&all) {
                continue;
            }
            let to_local = pose.compute_affine().inverse();
            for &place in places {
                let local = to_local.transform_point3a(place.into());
                let cell = (local / self.cell).floor().as_ivec3();
                if bounds.closest_point(local) == local && self.cells.insert((mover, cell)) {
                    self.fill(stage, mover, cell, |collider| add(mover, pose, collider));
                }
            }
        }
        self.needed = self.needed.or(Some(self.kept()));
    }

    fn fill(
        &mut self,
        stage: &Stage,
        mover: Option<MoverId>,
        cell: IVec3,
        mut add: impl FnMut(ColliderBuilder),
    ) {
        let region =
            Aabb3d::new((cell.as_vec3() + 0.5) * self.cell, Vec3::splat(self.cell / 2.0 + self.margin));
        let mut corners = Vec::new();
        stage.piece_triangles_in(mover, to_sim(region.min.into()), to_sim(region.max.into()), |triangle| {
            if self.triangles.insert((mover, triangle.map(|corner| corner.to_array().map(f32::to_bits)))) {
                corners.extend(triangle.map(ToBevy::to_bevy));
            }
        });
        let indices =
            (0..corners.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2]).collect();
        // It refuses only a mesh with no triangles.
        if let Ok(mesh) = ColliderBuilder::trimesh(corners, indices) {
            add(mesh);
        }
        for (index, bumper) in stage.level().bumpers.iter().enumerate() {
            let half = Vec3::new(bumper.radius, bumper.height / 2.0, bumper.radius);
            let centre = bumper.place.at.to_bevy() + Vec3::Y * half.y;
            if bumper.place.mover == mover
                && Aabb3d::new(centre, half).intersects(&region)
                && self.bumpers.insert(index)
            {
                add(ColliderBuilder::cylinder(half.y, half.x).translation(centre).restitution(0.9));
            }
        }
    }
}

pub fn movers(frame: &Frame) -> impl Iterator<Item = (MoverId, Transform)> {
    (0..).zip(&frame.movers).map(|(index, mover)| (MoverId(index), mover.pose.to_bevy()))
}

/// Of what is solid in a mover or stands still, in its own frame.
pub fn bounds(stage: &Stage, mover: Option<MoverId>) -> Option<Aabb3d> {
    let [min, max] = stage.piece_bounds(mover)?.map(|corner| corner.to_bevy().into());
    Some(Aabb3d { min, max })
}

/// The velocity of a conveyor's belt, in its own frame.
pub fn belt(mover: &Mover) -> Option<Vec3> {
    if let MoverKind::Conveyor { speed } = mover.kind { Some(Vec3::NEG_Z * speed) } else { None }
}

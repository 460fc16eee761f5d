//! The stage as colliders, made a cell at a time around the bodies. So a level costs nothing to load, and its
//! size doesn't matter.

use bevy::math::bounding::{Aabb3d, BoundingVolume, IntersectsVolume};
use bevy::platform::collections::{HashMap, HashSet};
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
        let clouds = self.clouds(places);
        let Some(all) = clouds.iter().copied().reduce(|all, cloud| all.merge(&cloud)) else { return };
        let movers = movers(frame).map(|(mover, pose)| (Some(mover), pose));
        for (mover, pose) in [(None, Transform::IDENTITY)].into_iter().chain(movers) {
            let Some(bounds) = bounds(stage, mover).map(|bounds| bounds.grow(Vec3::splat(self.margin)))
            else {
                continue;
            };
            let (placed, to_local) =
                (bounds.transformed_by(pose.translation, pose.rotation), pose.rotation.inverse());
            if !placed.intersects(&all) {
                continue;
            }
            for cloud in clouds.iter().filter(|cloud| placed.intersects(*cloud)) {
                let local = cloud.translated_by(-pose.translation).rotated_by(to_local);
                let shared = Aabb3d { min: local.min.max(bounds.min), max: local.max.min(bounds.max) };
                for cell in cells_in(shared, self.cell) {
                    if self.cells.insert((mover, cell)) {
                        self.fill(stage, mover, cell, |collider| add(mover, pose, collider));
                    }
                }
            }
        }
        self.needed = self.needed.or(Some(self.kept()));
    }

    /// A box round the places in each cell, so that hundreds of movers need not each meet thousands of bodies.
    fn clouds(&self, places: &[Vec3]) -> Vec<Aabb3d> {
        let (mut clouds, mut by_cell) = (Vec::<Aabb3d>::new(), HashMap::new());
        for &place in places {
            let point = Aabb3d { min: place.into(), max: place.into() };
            let index = *by_cell.entry(cell_of(place, self.cell)).or_insert_with(|| {
                clouds.push(point);
                clouds.len() - 1
            });
            clouds[index] = clouds[index].merge(&point);
        }
        clouds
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

/// Of a grid whose cells have this size.
pub fn cell_of(point: Vec3, size: f32) -> IVec3 {
    (point / size).floor().as_ivec3()
}

pub fn cells_in(region: Aabb3d, size: f32) -> impl Iterator<Item = IVec3> {
    let [low, high] = [region.min, region.max].map(|corner| cell_of(corner.into(), size));
    let columns = (low.x..=high.x).flat_map(move |x| (low.z..=high.z).map(move |z| (x, z)));
    columns.flat_map(move |(x, z)| (low.y..=high.y).map(move |y| IVec3::new(x, y, z)))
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

//! A level's solid triangles, indexed: one surface for all that stands still and one for each mover.

use std::sync::Arc;

use glam::Vec3;
use rapier3d::math::Pose;
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rayon::prelude::*;
use tiltlab_collision::{BallContact, Cell, IndexKind, Method, Surface, Tuning};
use tiltlab_level::{Bumper, Level, MoverId, Object};

/// A large mesh is placed in pieces of this many triangles, so that it takes every core.
const JOB_TRIANGLES: usize = 1 << 14;

/// The part of a simulation that never changes, shared by every run of a level.
pub struct Stage {
    level: Arc<Level>,
    /// What stands still, and then the movers in the level's order.
    pieces: Vec<Piece>,
}

/// All that is solid in one rigid frame.
pub(crate) struct Piece {
    pub surface: Option<Surface>,
    /// Indices into the level's bumpers.
    pub bumpers: Vec<u32>,
    /// Of the surface and the bumpers. `None` if there is nothing to hit.
    pub bounds: Option<Aabb>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayHit {
    /// How far along the ray, from 0 to 1.
    pub fraction: f32,
    pub normal: Vec3,
}

impl Stage {
    pub fn new(level: Arc<Level>) -> Self {
        let mut contents = vec![(Vec::new(), Vec::new()); level.movers.len() + 1];
        for object in level.objects.iter().filter(|object| object.solid) {
            contents[slot(object.mover)].0.push(object);
        }
        for (index, bumper) in (0..).zip(&level.bumpers) {
            contents[slot(bumper.place.mover)].1.push(index);
        }
        let pieces = contents
            .into_par_iter()
            .map(|(objects, bumpers)| Piece::new(&level, &objects, bumpers))
            .collect();
        Self { level, pieces }
    }

    pub fn level(&self) -> &Arc<Level> {
        &self.level
    }

    /// The solid ones.
    pub fn triangle_count(&self) -> usize {
        self.surfaces().map(Surface::triangle_count).sum()
    }

    /// Builds an index now, so that switching to it doesn't stall a tick.
    pub fn prepare(&self, index: IndexKind) {
        self.pieces.par_iter().filter_map(|piece| piece.surface.as_ref()).for_each(|surface| {
            surface.prepare(index);
        });
    }

    /// The first triangle between two points. Here and below, `movers` are the movers' poses in the level's
    /// order, and results are in the level's frame.
    pub fn cast_ray(&self, movers: &[Pose], from: Vec3, to: Vec3) -> Option<RayHit> {
        self.surfaces_in(movers, Aabb::new(from.min(to), from.max(to)))
            .filter_map(|(pose, surface, _)| {
                let hit =
                    surface.cast_ray(pose.inverse_transform_point(from), pose.inverse_transform_point(to))?;
                Some(RayHit { fraction: hit.fraction, normal: pose.rotation * hit.normal })
            })
            .min_by(|a, b| a.fraction.total_cmp(&b.fraction))
    }

    /// Every triangle that reaches into a box, and some that come close.
    pub fn triangles_in(&self, movers: &[Pose], min: Vec3, max: Vec3, mut each: impl FnMut([Vec3; 3])) {
        for (pose, surface, region) in self.surfaces_in(movers, Aabb::new(min, max)) {
            surface.triangles_in(&region, |triangle| each(triangle.map(|corner| pose * corner)));
        }
    }

    /// The same for one mover, or for what stands still, in its own frame.
    pub fn piece_triangles_in(
        &self,
        mover: Option<MoverId>,
        min: Vec3,
        max: Vec3,
        each: impl FnMut([Vec3; 3]),
    ) {
        if let Some(surface) = &self.piece(mover).surface {
            surface.triangles_in(&Aabb::new(min, max), each);
        }
    }

    /// The corners of the box round all that is solid in a mover, or stands still, in its own frame.
    pub fn piece_bounds(&self, mover: Option<MoverId>) -> Option<[Vec3; 2]> {
        self.piece(mover).bounds.map(|bounds| [bounds.mins, bounds.maxs])
    }

    /// The octree cells that reach into a box, each with the pose of the frame that it is given in.
    pub fn octree_cells_in(&self, movers: &[Pose], min: Vec3, max: Vec3, mut each: impl FnMut(Pose, Cell)) {
        for (pose, surface, region) in self.surfaces_in(movers, Aabb::new(min, max)) {
            surface.cells_in(&region, |cell| each(pose, cell));
        }
    }

    /// The triangles that an index hands over to be tested against a sphere.
    pub fn triangles_tested(
        &self,
        movers: &[Pose],
        centre: Vec3,
        radius: f32,
        index: IndexKind,
        mut each: impl FnMut([Vec3; 3]),
    ) {
        for (pose, surface, _) in self.surfaces_in(movers, Aabb::new(centre - radius, centre + radius)) {
            let centre = pose.inverse_transform_point(centre);
            surface.triangles_tested(centre, radius, index, |triangle| {
                each(triangle.map(|corner| pose * corner))
            });
        }
    }

    /// A ball's contacts with the triangles within `reach` of its skin.
    pub fn ball_contacts(
        &self,
        movers: &[Pose],
        centre: Vec3,
        radius: f32,
        reach: f32,
        mut each: impl FnMut(BallContact),
    ) {
        let region = Aabb::from_half_extents(centre, Vec3::splat(radius + reach));
        for (pose, surface, _) in self.surfaces_in(movers, region) {
            let contacts =
                surface.ball_contacts(pose.inverse_transform_point(centre), radius, reach, Method::default());
            for &contact in contacts.iter() {
                each(BallContact {
                    point: pose * contact.point,
                    normal: pose.rotation * contact.normal,
                    ..contact
                });
            }
        }
    }

    /// The heap bytes of the triangles and of one index, which is built if need be.
    pub fn bytes(&self, index: IndexKind) -> usize {
        self.surfaces().map(|surface| surface.bytes(index)).sum()
    }

    pub(crate) fn surfaces(&self) -> impl Iterator<Item = &Surface> {
        self.pieces.iter().filter_map(|piece| piece.surface.as_ref())
    }

    pub(crate) fn piece(&self, mover: Option<MoverId>) -> &Piece {
        &self.pieces[slot(mover)]
    }

    /// The surfaces near a box, each with its pose and the box in its frame.
    fn surfaces_in(&self, movers: &[Pose], region: Aabb) -> impl Iterator<Item = (Pose, &Surface, Aabb)> {
        let poses = std::iter::once(Pose::IDENTITY).chain(movers.iter().copied());
        self.pieces.iter().zip(poses).filter_map(move |(piece, pose)| {
            let (surface, bounds) = (piece.surface.as_ref()?, piece.bounds?);
            let local = region.transform_by(&pose.inverse());
            // A flat surface has a flat box, which rounding could miss.
            bounds.loosened(0.01).intersects(&local).then_some((pose, surface, local))
        })
    }
}

impl Piece {
    fn new(level: &Level, objects: &[&Object], bumpers: Vec<u32>) -> Self {
        let count = objects.iter().map(|object| level.meshes[object.mesh].triangles.len()).sum();
        let mut triangles = vec![[Vec3::ZERO; 3]; count];
        let (mut rest, mut jobs) = (&mut triangles[..], Vec::new());
        for object in objects {
            let chunks = level.meshes[object.mesh].triangles.chunks(JOB_TRIANGLES);
            jobs.extend(
                chunks.map(|chunk| {
                    (object, chunk, rest.split_off_mut(..chunk.len()).expect("they were counted"))
                }),
            );
        }
        jobs.into_par_iter().for_each(|(object, chunk, placed)| {
            placed.iter_mut().zip(place(level, object, chunk)).for_each(|(slot, triangle)| *slot = triangle);
        });
        let surface = Some(triangles)
            .filter(|triangles| !triangles.is_empty())
            .map(|triangles| Surface::new(&triangles, Tuning::for_ball(level.physics.ball_radius)))
            .filter(|surface| !surface.is_empty());
        let bounds = (bumpers.iter().map(|&index| bumper_bounds(&level.bumpers[index as usize])))
            .chain(surface.as_ref().map(Surface::bounds))
            .reduce(|all, one| all.merged(&one));
        Self { surface, bumpers, bounds }
    }
}

/// Some of an object's triangles in its mover's frame, still anticlockwise from outside if it is mirrored.
pub(crate) fn place(
    level: &Level,
    object: &Object,
    triangles: &[[u32; 3]],
) -> impl Iterator<Item = [Vec3; 3]> {
    let mesh = &level.meshes[object.mesh];
    let mirrored = object.transform.matrix3.determinant() < 0.0;
    triangles.iter().map(move |&[a, b, c]| {
        let corners = if mirrored { [a, c, b] } else { [a, b, c] };
        corners.map(|corner| object.transform.transform_point3(mesh.positions[corner as usize]))
    })
}

fn bumper_bounds(&Bumper { place, radius, height }: &Bumper) -> Aabb {
    Aabb::new(place.at - Vec3::new(radius, 0.0, radius), place.at + Vec3::new(radius, height, radius))
}

fn slot(mover: Option<MoverId>) -> usize {
    mover.map_or(0, |mover| mover.index() + 1)
}

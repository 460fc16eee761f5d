//! Geometry and a small Rapier world for the tests.

use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};
use rapier3d::prelude::*;
use tiltlab_collision::{Collision, Surface, Tuning};

pub type Triangles = Vec<[Vector; 3]>;

pub const RADIUS: f32 = 0.5;
pub const GRAVITY: f32 = 35.28;

pub fn at(x: f32, y: f32, z: f32) -> Vector {
    Vector::new(x, y, z)
}

pub struct Dice(Pcg32);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(Pcg32::seed_from_u64(seed))
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * (self.0.next_u32() >> 8) as f32 / (1 << 24) as f32
    }

    /// Even over the orders of magnitude.
    pub fn scale(&mut self, low: f32, high: f32) -> f32 {
        libm::expf(self.between(libm::logf(low), libm::logf(high)))
    }

    pub fn within(&mut self, reach: f32) -> Vector {
        at(self.between(-reach, reach), self.between(-reach, reach), self.between(-reach, reach))
    }

    pub fn pick<T: Copy>(&mut self, from: &[T]) -> T {
        from[self.0.next_u32() as usize % from.len()]
    }

    pub fn point_near(&mut self, triangles: &[[Vector; 3]], reach: f32) -> Vector {
        let [a, b, c] = self.pick(triangles);
        let shares = [0.0, 1.0, self.between(0.0, 1.0), self.between(0.0, 1.0)];
        a.lerp(b, self.pick(&shares)).lerp(c, self.pick(&shares)) + self.within(reach)
    }
}

pub fn quad(a: Vector, b: Vector, c: Vector, d: Vector) -> [[Vector; 3]; 2] {
    [[a, b, c], [a, c, d]]
}

/// `cells` by `cells` quads, from a function of two numbers in -1..=1.
pub fn sheet(cells: u16, place: impl Fn(f32, f32) -> Vector) -> Triangles {
    let corner = |i: u16, j: u16| {
        place(f32::from(i) / f32::from(cells) * 2.0 - 1.0, f32::from(j) / f32::from(cells) * 2.0 - 1.0)
    };
    let cell = |(i, j)| quad(corner(i, j), corner(i, j + 1), corner(i + 1, j + 1), corner(i + 1, j));
    (0..cells).flat_map(|i| (0..cells).map(move |j| (i, j))).flat_map(cell).collect()
}

/// A closed solid: a side view in X and Y, drawn out along Z.
pub fn prism(outline: &[(f32, f32)], near: f32, far: f32) -> Triangles {
    let mut triangles = Vec::new();
    for (corner, &(x, y)) in outline.iter().enumerate() {
        let (next_x, next_y) = outline[(corner + 1) % outline.len()];
        triangles.extend(quad(
            at(x, y, near),
            at(next_x, next_y, near),
            at(next_x, next_y, far),
            at(x, y, far),
        ));
        if (1..outline.len() - 1).contains(&corner) {
            let (first_x, first_y) = outline[0];
            triangles
                .extend([near, far].map(|z| [at(first_x, first_y, z), at(x, y, z), at(next_x, next_y, z)]));
        }
    }
    triangles
}

pub fn solid(min: Vector, max: Vector) -> Triangles {
    prism(&[(min.x, min.y), (max.x, min.y), (max.x, max.y), (min.x, max.y)], min.z, max.z)
}

/// A floor at height 0 of touching boxes, laid like bricks: seams, T-junctions and hidden faces.
pub fn paving(seed: u64, half_length: f32) -> Triangles {
    let mut dice = Dice::new(seed);
    let mut triangles = Vec::new();
    for row in -8..8 {
        let (z, mut x) = (row as f32, -half_length);
        while x < half_length {
            let end = x + dice.scale(0.1, 20.0);
            triangles.extend(solid(at(x, -dice.scale(0.05, 2.0), z), at(end, 0.0, z + 1.0)));
            x = end;
        }
    }
    triangles
}

/// Random triangles, of the kinds that trouble an index or a kernel.
pub fn awkward(seed: u64) -> Triangles {
    let mut dice = Dice::new(seed);
    let origin = dice.within(1.0) * dice.pick(&[0.0, 100.0, 50_000.0]);
    let squash = dice.pick(&[Vector::ONE, at(1.0, 0.0, 1.0), at(0.0, 1.0, 1.0), at(1.0, 0.01, 0.01)]);
    let mut triangles = Vec::new();
    for _ in 0..dice.pick(&[1, 2, 5]) {
        let (middle, spread) = (dice.within(50.0), dice.scale(0.01, 100.0));
        let (largest, count) = (dice.scale(0.02, 2000.0), dice.scale(1.0, 3000.0));
        for _ in 0..count as usize {
            let (a, size) = (middle + dice.within(spread), dice.scale(0.01, largest));
            let b = a + dice.within(size);
            let width = size * dice.pick(&[1.0, 1.0, 1.0, 1e-3, 1e-6, 0.0]);
            let c = a.lerp(b, dice.between(0.0, 1.0)) + dice.within(width);
            triangles.push([a, b, c].map(|corner| origin + corner * squash));
        }
    }
    triangles
}

pub fn surface(triangles: &[[Vector; 3]]) -> Surface {
    Surface::new(triangles, Tuning::for_ball(RADIUS))
}

/// One body on one surface.
pub struct Scene {
    pub world: PhysicsWorld,
    pub collision: Collision,
    handle: RigidBodyHandle,
}

impl Scene {
    /// `body_first` decides which of the two is the first collider of their pair.
    pub fn new(surface: &Surface, body: RigidBodyBuilder, shape: ColliderBuilder, body_first: bool) -> Self {
        let collision = Collision::new();
        let mut world = PhysicsWorld::new();
        world.gravity = at(0.0, -GRAVITY, 0.0);
        world.integration_parameters.contact_recycling = false;
        world.narrow_phase = collision.narrow_phase(&mut world.integration_parameters);
        let stage = ColliderBuilder::new(SharedShape::new(surface.clone()));
        if !body_first {
            world.colliders.insert(stage.clone());
        }
        let (handle, _) = world.insert(body.can_sleep(false), shape);
        if body_first {
            world.colliders.insert(stage);
        }
        Self { world, collision, handle }
    }

    /// A sliding ball that looks a whole tick ahead, with no other protection from tunnelling.
    pub fn ball(surface: &Surface, place: Vector, velocity: Vector, body_first: bool) -> Self {
        let body = RigidBodyBuilder::dynamic().translation(place).linvel(velocity).soft_ccd_prediction(2.0);
        let shape =
            ColliderBuilder::ball(RADIUS).friction(0.0).friction_combine_rule(CoefficientCombineRule::Min);
        let mut scene = Self::new(surface, body, shape, body_first);
        scene.world.integration_parameters.max_ccd_substeps = 0;
        scene
    }

    pub fn body(&self) -> &RigidBody {
        &self.world.bodies[self.handle]
    }

    pub fn step(&mut self) -> Vector {
        self.world.step();
        self.body().translation()
    }

    pub fn run(&mut self, ticks: usize) -> Vec<Vector> {
        (0..ticks).map(|_| self.step()).collect()
    }
}

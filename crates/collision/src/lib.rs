//! An octree and a vector kernel that give Rapier its stage contacts.
//!
//! A [`Surface`] is a rigid set of triangles and a Rapier shape. [`Collision`] makes the narrow phase that
//! knows it, and holds the [`Method`] in use. Every method gives the same bits.
//!
//! ```
//! use rapier3d::prelude::*;
//! use tiltlab_collision::{Collision, Surface, Tuning};
//!
//! let floor = [Vector::new(-9.0, 0.0, -9.0), Vector::new(0.0, 0.0, 9.0), Vector::new(9.0, 0.0, -9.0)];
//! let collision = Collision::new();
//! let mut world = PhysicsWorld::new();
//! world.narrow_phase = collision.narrow_phase(&mut world.integration_parameters);
//! let surface = Surface::new(&[floor], Tuning::for_ball(0.5));
//! world.colliders.insert(ColliderBuilder::new(SharedShape::new(surface)));
//! let (ball, _) =
//!     world.insert(RigidBodyBuilder::dynamic().translation(Vector::Y), ColliderBuilder::ball(0.5));
//! for _ in 0..60 {
//!     world.step();
//! }
//! assert!((world.bodies[ball].translation().y - 0.5).abs() < 0.01);
//! ```

mod ball;
mod block;
mod cast;
mod convex;
mod index;
mod kernel;
mod lanes;
mod method;
mod octree;
mod probe;
mod rapier;
mod surface;

pub use ball::{BallContact, BallContacts, MAX_CONTACTS};
pub use cast::Hit;
pub use method::{IndexKind, Kernel, Method};
pub use octree::{Cell, Tuning};
pub use rapier::{Collision, CollisionDiagnostics};
pub use surface::Surface;

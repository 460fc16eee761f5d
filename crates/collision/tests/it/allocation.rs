//! Queries never allocate.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use rapier3d::parry::query::PersistentQueryDispatcher;
use rapier3d::prelude::*;
use tiltlab_collision::{Collision, Method};

use crate::scenes::*;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every call goes straight on to the system's allocator.
#[expect(unsafe_code, reason = "an allocator can't be written without it")]
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn allocations_in(work: impl FnOnce()) -> usize {
    let before = ALLOCATIONS.get();
    work();
    ALLOCATIONS.get() - before
}

#[test]
fn no_ball_query_allocates() {
    let triangles = sheet(100, |u, v| at(u * 2.0, u * u + v * v, v * 2.0));
    let bowl = surface(&triangles);
    let collision = Collision::new();
    let mut manifolds = Vec::new();
    for method in Method::all() {
        bowl.prepare(method.index);
        collision.set_method(method);
        let mut roll = || {
            let mut dice = Dice::new(3);
            for _ in 0..20 {
                let (centre, prediction) = (dice.point_near(&triangles, 0.6), dice.scale(0.01, 2.0));
                bowl.ball_contacts(centre, RADIUS, prediction, method);
                bowl.cast_ball(centre, Vector::ZERO, RADIUS, method);
                bowl.cast_ray(centre, Vector::ZERO);
                let (pose, ball) = (Pose::from_translation(centre), Ball::new(RADIUS));
                collision
                    .contact_manifolds(&pose, &bowl, &ball, prediction, &mut manifolds, &mut None)
                    .unwrap();
            }
        };
        // The pair's own manifolds are made once, and then kept.
        assert_eq!(allocations_in(&mut roll) > 0, method == Method::default());
        assert_eq!(allocations_in(roll), 0);
    }
}

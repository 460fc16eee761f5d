//! Every index and kernel finds what brute force finds, and that is what geometry says.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rapier3d::parry::query::{NonlinearRigidMotion, QueryDispatcher, ShapeCastOptions};
use rapier3d::prelude::*;
use tiltlab_collision::{Collision, IndexKind, Kernel, Method, Surface, Tuning};

use crate::scenes::*;

const BRUTE: Method = Method { index: IndexKind::Brute, kernel: Kernel::Scalar };

/// `Debug` prints a float so that it reads back exactly, the sign of zero included.
fn assert_all_agree<T: std::fmt::Debug>(query: impl Fn(Method) -> T) {
    let expected = format!("{:?}", query(BRUTE));
    for method in Method::all() {
        assert_eq!(format!("{:?}", query(method)), expected, "{method:?}");
    }
}

fn scattered(dice: &mut Dice) -> Triangles {
    (0..200)
        .map(|_| {
            let middle = dice.within(6.0);
            [(); 3].map(|()| middle + dice.within(1.5))
        })
        .collect()
}

fn distance_by_parry(triangles: &[[Vector; 3]], point: Vector) -> f32 {
    let distance = |&corners| Triangle::from(corners).distance_to_local_point(point, true);
    triangles.iter().map(distance).fold(f32::INFINITY, f32::min)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 0, ..Default::default()
    })]

    #[test]
    fn ball_contacts_and_sweeps_are_the_same_bits(seed: u64) {
        let (triangles, mut dice) = (awkward(seed), Dice::new(!seed));
        let surface = Surface::new(&triangles, Tuning::for_ball(dice.scale(0.01, 5.0)));
        surface.validate().unwrap();
        for _ in 0..20 {
            let (radius, prediction) = (dice.scale(0.001, 100.0), dice.scale(0.001, 2.0));
            let centre = dice.point_near(&triangles, radius);
            assert_all_agree(|method| surface.ball_contacts(centre, radius, prediction, method).to_vec());
            let to = centre + dice.within(20.0) * dice.pick(&[Vector::ONE, Vector::Y, Vector::ZERO]);
            assert_all_agree(|method| surface.cast_ball(to, centre, radius, method));
        }
    }

    #[test]
    fn tuning_changes_no_contact(seed: u64) {
        let (triangles, mut dice) = (awkward(seed), Dice::new(!seed));
        let tuning = Tuning {
            ball_radius: dice.pick(&[0.0, 0.5, 1000.0]),
            leaf_triangles: dice.pick(&[0, 7, 1000]),
            max_depth: dice.pick(&[0, 2, 255]),
            min_size: dice.pick(&[0.0, 10.0]),
            min_gain: dice.pick(&[-100.0, 0.9]),
        };
        let surfaces = [surface(&triangles), Surface::new(&triangles, tuning)];
        surfaces[1].validate().unwrap();
        for _ in 0..20 {
            let centre = dice.point_near(&triangles, RADIUS);
            let [usual, tuned] = surfaces.each_ref().map(|one| one.ball_contacts(centre, RADIUS, 0.5, Method::default()));
            assert_eq!(*usual, *tuned);
        }
    }

    #[test]
    fn a_box_query_finds_each_overlapping_triangle_once(seed: u64) {
        let (triangles, mut dice) = (awkward(seed), Dice::new(!seed));
        let region = Aabb::from_half_extents(dice.point_near(&triangles, 1.0), dice.within(5.0).abs());
        let mut found = Vec::new();
        surface(&triangles).triangles_in(&region, |corners| found.push(corners));
        let mut expected = triangles;
        expected.retain(|&corners| Aabb::from_points(corners).intersection(&region).is_some());
        for list in [&mut found, &mut expected] {
            list.sort_by_key(|corners| corners.map(|corner| corner.to_array().map(f32::to_bits)));
        }
        assert_eq!(found, expected);
    }

    #[test]
    fn casts_of_other_shapes_are_the_same_bits_in_either_order(seed: u64) {
        let mut dice = Dice::new(seed);
        let (surface, cuboid) = (surface(&scattered(&mut dice)), Cuboid::new(at(0.5, 0.3, 0.4)));
        let (pose, velocity) = (Pose::new(dice.within(8.0), dice.within(2.0)), dice.within(4.0));
        let motion = NonlinearRigidMotion::new(pose, Vector::ZERO, velocity, dice.within(1.0));
        let (collision, still) = (Collision::new(), NonlinearRigidMotion::identity());
        assert_all_agree(|method| {
            collision.set_method(method);
            let turning = collision.cast_shapes_nonlinear(&motion, &cuboid, &still, &surface, 0.0, 1.0, true);
            (turning.unwrap(), collision.contact(&pose, &surface, &cuboid, 0.5).unwrap())
        });
        let options = ShapeCastOptions::default();
        let cast = |shape: &dyn Shape| collision.cast_shapes(&pose, velocity, shape, &cuboid, options).unwrap();
        let times = surface.triangles().into_iter().filter_map(|corners| cast(&Triangle::from(corners)));
        let expected = times.map(|hit| hit.time_of_impact).min_by(f32::total_cmp);
        for method in Method::all() {
            collision.set_method(method);
            assert_eq!(cast(&surface).map(|hit| hit.time_of_impact), expected);
        }
    }

    #[test]
    fn the_first_contact_is_the_nearest_point(seed: u64) {
        let mut dice = Dice::new(seed);
        let triangles = scattered(&mut dice);
        let surface = surface(&triangles);
        for _ in 0..20 {
            let centre = dice.point_near(&triangles, 1.5);
            let expected = distance_by_parry(&triangles, centre);
            let contacts = surface.ball_contacts(centre, RADIUS, 0.2, Method::default());
            assert_eq!(contacts.is_empty(), expected > RADIUS + 0.2);
            if let Some(first) = contacts.first() {
                assert!((first.gap + RADIUS - expected).abs() < 0.002, "{first:?} against {expected}");
                assert!(distance_by_parry(&triangles, first.point) < 1e-4);
            }
            assert!((surface.distance_to_local_point(centre, true) - expected).abs() < 0.01);
        }
    }

    /// Whatever move keeps to the contacts' planes leaves the ball clear, but for their slack.
    #[test]
    fn contacts_fence_off_every_triangle_in_reach(seed: u64) {
        let mut dice = Dice::new(seed);
        let triangles = scattered(&mut dice);
        let surface = surface(&triangles);
        for _ in 0..20 {
            let centre = dice.point_near(&triangles, 1.5);
            let contacts = surface.ball_contacts(centre, RADIUS, 0.5, Method::default());
            for _ in 0..20 {
                let step = dice.within(0.5).clamp_length_max(0.5);
                if contacts.iter().all(|contact| contact.gap + contact.normal.dot(step) >= 0.0) {
                    assert!(distance_by_parry(&triangles, centre + step) > RADIUS * 0.9);
                }
            }
        }
    }

    #[test]
    fn rays_and_swept_balls_stop_at_the_first_touch(seed: u64) {
        let mut dice = Dice::new(seed);
        let triangles = scattered(&mut dice);
        let surface = surface(&triangles);
        let (from, to) = (dice.within(1.0).normalize() * 15.0, dice.within(6.0));

        let ray = Ray::new(from, to - from);
        let times = triangles.iter().filter_map(|&corners| Triangle::from(corners).cast_local_ray(&ray, 1.0, true));
        let expected = times.fold(2.0, f32::min);
        assert!((surface.cast_ray(from, to).map_or(2.0, |hit| hit.fraction) - expected).abs() < 1e-4);

        let hit = surface.cast_ball(from, to, RADIUS, Method::default());
        let end = from.lerp(to, hit.map_or(1.0, |hit| hit.fraction));
        assert!(hit.is_none() || (distance_by_parry(&triangles, end) - RADIUS).abs() < 1e-3);
        for step in 0..100 {
            assert!(distance_by_parry(&triangles, from.lerp(end, step as f32 / 100.0)) > RADIUS - 1e-3);
        }
    }
}

#[test]
fn switching_in_mid_run_changes_no_position() {
    let hills =
        surface(&sheet(60, |u, v| at(u * 9.0, 4.0 * (u * u + v * v) + 0.3 * libm::sinf(u * 14.0), v * 9.0)));
    let methods: Vec<_> = Method::all().collect();
    for shape in [ColliderBuilder::ball(RADIUS), ColliderBuilder::cuboid(0.5, 0.4, 0.3)] {
        let run = |stride: usize| {
            let body = RigidBodyBuilder::dynamic().translation(at(5.0, 7.0, 2.0)).linvel(at(0.0, -30.0, 6.0));
            let mut scene = Scene::new(&hills, body, shape.clone(), false);
            let step = |tick: usize| {
                scene.collision.set_method(methods[tick * stride % methods.len()]);
                scene.step()
            };
            (0..200).map(step).collect::<Vec<_>>()
        };
        let steady = run(0);
        assert!(steady.iter().all(|place| place.y > -0.3));
        assert_eq!(steady, run(1));
    }
}

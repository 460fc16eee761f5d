//! Ten thousand seeded shots, at up to the speed cap. None may pass through.

use std::sync::Arc;

use glam::{Quat, Vec3, vec3};
use tiltlab_level::{Ease, Level, PropShape};

use super::scene::*;
use crate::{SPEED_CAP, Simulation, Stage};

/// Of each of the eight kinds.
const SHOTS: usize = 1250;
/// In radii: the most that a ball may be seen inside anything.
const MOST_OVERLAP: f32 = 0.1;

/// Half of the shots are at the cap.
fn speed(dice: &mut Dice) -> f32 {
    dice.between(5.0, 2.0 * SPEED_CAP).min(SPEED_CAP)
}

/// Empty space with so little gravity that shots fly straight. Balls come in the two sizes that real levels use.
fn space(dice: &mut Dice) -> Level {
    let mut level = void();
    level.physics.gravity = 0.1;
    level.physics.ball_radius = [0.5, 0.25][dice.below(2)];
    level.starts[0].at = Vec3::Y * 99.0;
    level
}

/// Takes `SHOTS` shots, 25 on each stage that `build` makes.
fn volley<T>(
    seed: u64,
    build: impl Fn(&mut Level, &mut Dice) -> T,
    shoot: impl Fn(&Arc<Stage>, &T, &mut Dice),
) {
    let mut dice = Dice::new(seed);
    for _ in 0..SHOTS / 25 {
        let mut level = space(&mut dice);
        let built = build(&mut level, &mut dice);
        let stage = stage(level);
        (0..25).for_each(|_| shoot(&stage, &built, &mut dice));
    }
}

/// Runs some ticks, and checks that `clearance`, the signed distance from a ball's centre to where it must not
/// go, holds all the way. Gives the least gap seen, in radii.
#[track_caller]
fn keeps_clear(
    simulation: &mut Simulation,
    ticks: u32,
    clearance: impl Fn(&Simulation, f32, Vec3) -> f32,
) -> f32 {
    let (shot, mut least) = (simulation.ball(), f32::MAX);
    for _ in 0..ticks {
        simulation.step(&[]);
        let player = &simulation.state.players[0];
        assert!(
            player.is_playing() && player.velocity.length() < SPEED_CAP * 1.0001,
            "{shot:?} became {player:?}"
        );
        for &(share, centre) in &player.path {
            least = least.min(clearance(simulation, share, centre) / player.radius - 1.0);
            assert!(least > -MOST_OVERLAP, "{least} radii in, at tick {}: {shot:?}", simulation.tick());
        }
    }
    least
}

fn box_distance(point: Vec3, half: Vec3) -> f32 {
    let beyond = point.abs() - half;
    beyond.max(Vec3::ZERO).length() + beyond.max_element().min(0.0)
}

fn in_mover(simulation: &Simulation, share: f32, point: Vec3) -> Vec3 {
    simulation.state.movers.motions[0].pose_at(share).inverse_transform_point(point)
}

fn any_rotation(dice: &mut Dice) -> Quat {
    Quat::from_axis_angle(dice.direction(), dice.between(0.0, 3.0))
}

/// Shots from outside at points of a box that have this many coordinates on its boundary.
fn at_a_box(boundary_axes: usize) {
    let build = |level: &mut Level, dice: &mut Dice| {
        let (half, rotation) = (dice.point().abs() * 2.0 + 0.005, any_rotation(dice));
        turned_block(level, Vec3::ZERO, half * 2.0, rotation, None);
        (half, rotation)
    };
    volley(boundary_axes as u64, build, |stage, &(half, rotation), dice| {
        let (mut target, mut way, first) = (dice.point(), dice.direction(), dice.below(3));
        for axis in (first..first + boundary_axes).map(|axis| axis % 3) {
            target[axis] = target[axis].signum();
            way[axis] = -way[axis].abs().max(0.2) * target[axis];
        }
        let (way, speed) = (way.normalize(), speed(dice));
        let mut simulation = go_on(stage, 1);
        let distance = dice.between(3.0, 4.7);
        simulation.throw(0, rotation * (target * half - way * distance), rotation * way * speed);
        let ticks = (distance / speed * 60.0) as u32 + 5;
        keeps_clear(&mut simulation, ticks, |_, _, centre| box_distance(rotation.inverse() * centre, half));
        assert!(simulation.ball().velocity.distance(rotation * way * speed) > 0.5, "it missed");
    });
}

#[test]
fn at_faces() {
    at_a_box(1);
}

#[test]
fn at_edges() {
    at_a_box(2);
}

#[test]
fn at_corners() {
    at_a_box(3);
}

#[test]
fn into_wedges_and_inside_corners() {
    let build = |level: &mut Level, dice: &mut Dice| {
        let (walls, opening) = (2 + dice.below(3), dice.between(0.1, 1.0));
        let wall = |index| {
            let around = Quat::from_rotation_z(std::f32::consts::TAU * index as f32 / walls as f32);
            let rotation = around * Quat::from_rotation_x(opening);
            turned_block(level, rotation * Vec3::NEG_Y * 0.005, vec3(200.0, 0.01, 200.0), rotation, None);
            rotation * Vec3::Y
        };
        (0..walls).map(wall).collect::<Vec<_>>()
    };
    volley(4, build, |stage, normals, dice| {
        let from = (Vec3::Z * 0.7 / normals[0].z) + Vec3::Z * dice.between(0.0, 2.0);
        let mut simulation = go_on(stage, 1);
        simulation.throw(0, from, (dice.point() * 0.3 - Vec3::Z).normalize() * speed(dice));
        keeps_clear(&mut simulation, 15, |_, _, centre| {
            normals.iter().map(|n| n.dot(centre)).fold(f32::MAX, f32::min)
        });
    });
}

#[test]
fn at_thin_movers() {
    let build = |level: &mut Level, dice: &mut Dice| {
        let way = (dice.point() + Vec3::Z * 1.5).normalize() * speed(dice);
        let mover = slider(level, Ease::Linear, &[(Vec3::ZERO, 1.0), (way, 1.0)]);
        sheet(level, 90.0, mover);
    };
    volley(5, build, |stage, (), dice| {
        let mut simulation = go_on(stage, 1);
        let velocity = (dice.point() - Vec3::Z * 1.2).normalize() * speed(dice) * dice.below(3).min(1) as f32;
        simulation.throw(0, Vec3::Z * dice.between(0.5, 4.0), velocity);
        keeps_clear(&mut simulation, 15, |simulation, share, centre| in_mover(simulation, share, centre).z);
    });
}

#[test]
fn at_rotating_movers() {
    const HALF: Vec3 = vec3(5.0, 3.0, 0.01);
    let build = |level: &mut Level, dice: &mut Dice| {
        let mover = spinner(level, Vec3::ZERO, Vec3::Y, speed(dice) / HALF.x);
        block(level, -HALF, HALF, mover);
    };
    let hits = std::cell::Cell::new(0);
    volley(6, build, |stage, (), dice| {
        let mut simulation = go_on(stage, 1);
        let from = vec3(dice.between(-5.0, 5.0), dice.between(-2.0, 2.0), dice.between(0.6, 3.0));
        let velocity = (dice.point() * HALF - from).normalize() * speed(dice) * dice.below(3).min(1) as f32;
        simulation.throw(0, from, velocity);
        keeps_clear(&mut simulation, 20, |simulation, share, centre| {
            box_distance(in_mover(simulation, share, centre), HALF)
        });
        hits.set(hits.get() + usize::from(simulation.ball().velocity.distance(velocity) > 0.5));
    });
    assert!(hits.get() > SHOTS * 3 / 4, "only {} hit", hits.get());
}

#[test]
fn at_other_players_in_front_of_a_thin_wall() {
    volley(
        7,
        |level, _| sheet(level, 90.0, None),
        |stage, (), dice| {
            let mut simulation = go_on(stage, 2);
            let radius = simulation.ball().radius;
            let target = Vec3::Z * (radius + dice.between(-3.0, 6.0).max(0.0));
            let way = (dice.point() - Vec3::Z * 1.2).normalize();
            let back = if target.z > 1.0 { -way * speed(dice) } else { Vec3::ZERO };
            simulation.throw(0, target + dice.point().with_z(0.0) * radius * 0.5, back);
            simulation.throw(1, target - way * dice.between(1.5, 3.0), way * speed(dice));
            let apart = |simulation: &Simulation, share: f32, centre: Vec3| {
                let path = &simulation.state.players[1].path;
                let other = path.iter().find(|point| point.0 == share).unwrap().1;
                (centre.distance(other) - radius).min(centre.z).min(other.z)
            };
            keeps_clear(&mut simulation, 30, apart);
            assert!(simulation.state.players[1].velocity.normalize().distance(way) > 0.01, "it missed");
        },
    );
}

#[test]
fn at_loose_balls() {
    let build = |level: &mut Level, dice: &mut Dice| {
        let mut ball = prop(PropShape::Ball { radius: level.physics.ball_radius }, Vec3::ZERO);
        ball.velocity = Vec3::Z * speed(dice) * dice.below(3).min(1) as f32;
        level.props.push(ball);
    };
    volley(8, build, |stage, (), dice| {
        let mut simulation = go_on(stage, 1);
        let aside = dice.point().with_z(0.0) * simulation.ball().radius * 0.3;
        let speed = speed(dice);
        simulation.throw(0, aside + Vec3::Z * dice.between(1.1, 3.0), Vec3::NEG_Z * speed);
        let closing = speed + stage.level().props[0].velocity.z;
        simulation.run((3.0 / closing * 60.0) as u32 + 3, CENTRED);
        let (ball, prop) = (simulation.ball(), simulation.frame().props[0].pose.translation);
        assert!(ball.at().z > prop.z && ball.at().distance(prop) > 1.9 * ball.radius, "{ball:?} and {prop}");
    });
}

#[test]
fn the_longer_substeps_of_a_crowd_let_neither_player_nor_prop_through_a_thin_wall() {
    let mut dice = Dice::new(9);
    let mut level = space(&mut dice);
    sheet(&mut level, 900.0, None);
    for index in 0..300 {
        let mut ball =
            prop(PropShape::Ball { radius: 0.2 }, vec3(index as f32 - 150.0, 20.0, dice.between(0.5, 9.0)));
        ball.velocity = (dice.point() - Vec3::Z * 1.2).normalize() * speed(&mut dice);
        level.props.push(ball);
    }
    let mut simulation = go(level);
    for _ in 0..40 {
        simulation.throw(
            0,
            Vec3::Z * dice.between(0.5, 4.0),
            (dice.point() - Vec3::Z * 1.2).normalize() * SPEED_CAP,
        );
        keeps_clear(&mut simulation, 5, |_, _, centre| centre.z);
        assert!(simulation.frame().props.iter().all(|prop| prop.pose.translation.z > 0.0));
    }
}

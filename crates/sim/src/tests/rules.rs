//! The course of a run, and the elements of a level.

use glam::{Vec3, vec3};
use tiltlab_level::*;

use super::scene::*;
use crate::{Event, Input, Outcome, Phase, READY_TICKS, SPEED_CAP, Setup, Simulation};

const ON_FLOOR: Vec3 = vec3(0.0, 0.5, 0.0);

fn finished(player: u8, outcome: Outcome) -> Event {
    Event::Finished { player, outcome }
}

/// A minute to reach a goal ten units ahead.
fn floor() -> Level {
    let mut level = plain();
    level.rules.seconds = Some(60.0);
    level.goals.push(Goal { pad: pad(Vec3::NEG_Z * 10.0), skip: 0 });
    level
}

#[test]
fn balls_and_clock_wait_for_go_while_the_tilt_already_answers() {
    let mut simulation = Simulation::new(stage(floor()), Setup { players: 1, respawn: false });
    assert_eq!(simulation.run(READY_TICKS - 1, FORWARD), []);
    assert_eq!(simulation.frame().phase, Phase::Ready);
    assert_eq!(simulation.run(1, FORWARD), [Event::Go]);
    let frame = simulation.frame();
    assert_eq!((frame.phase, frame.clock, frame.ticks_left), (Phase::Rolling, 0, Some(3600)));
    assert_eq!(frame.players[0].at(), ON_FLOOR);
    assert!(frame.players[0].tilt.y > 0.4);
}

#[test]
fn the_clear_bonus_is_a_hundred_a_second_and_doubles_in_the_first_half() {
    for (seconds, score) in [(6, 10_800), (30, 3_000), (45, 1_500)] {
        let mut simulation = go(floor());
        simulation.run(seconds * 60 - 1, CENTRED);
        simulation.throw(0, vec3(0.0, 0.5, -10.0), Vec3::ZERO);
        assert_eq!(simulation.run(100, CENTRED), [finished(0, Outcome::Goal)]);
        assert_eq!(simulation.ball().score, score);
        assert_eq!(simulation.ball().outcome, Some((Outcome::Goal, seconds * 60)));
        assert_eq!((simulation.frame().clock, simulation.outcome()), (seconds * 60, Some(Outcome::Goal)));
    }
}

#[test]
fn after_the_goal_a_ball_slows_and_floats_up_through_everything() {
    let mut level = floor();
    block(&mut level, vec3(-9.0, 2.5, -30.0), vec3(9.0, 3.0, 0.0), None);
    level.pickups.push(pickup(vec3(0.0, 0.5, -11.0), PickupKind::Bananas(1)));
    let mut simulation = go(level);
    assert_eq!(simulation.run(300, FORWARD), [finished(0, Outcome::Goal)]);
    let at = simulation.ball().at();
    assert!(at.y > 5.0 && (-12.0..-10.0).contains(&at.z), "{at}");
}

#[test]
fn time_runs_out_and_a_clock_puts_that_off() {
    let mut level = floor();
    level.rules.seconds = Some(1.0);
    level.pickups.push(pickup(ON_FLOOR, PickupKind::Clock(2)));
    let mut simulation = go(level);
    assert_eq!(simulation.run(179, CENTRED), [Event::Pickup { player: 0, pickup: 0 }]);
    assert_eq!(simulation.run(1, CENTRED), [finished(0, Outcome::Timeout)]);
    assert_eq!((simulation.frame().phase, simulation.ball().score), (Phase::Over, 0));
}

#[test]
fn bananas_score_and_open_the_goal() {
    let mut level = floor();
    level.rules.bananas_needed = 11;
    level.pickups.push(pickup(vec3(0.0, 0.5, -3.0), PickupKind::Bananas(1)));
    level.pickups.push(pickup(vec3(0.0, 0.5, -14.0), PickupKind::Bananas(10)));
    let mut simulation = go(level);
    assert_eq!(simulation.run(150, FORWARD).len(), 2, "the goal was shut");
    let frame = simulation.frame();
    assert_eq!((frame.players[0].bananas, frame.players[0].score, frame.bananas_needed), (11, 1100, 0));
    assert_eq!(frame.pickups_taken, [true, true]);
    simulation.throw(0, vec3(0.0, 0.5, -10.0), Vec3::ZERO);
    assert_eq!(simulation.run(1, CENTRED), [finished(0, Outcome::Goal)]);
}

#[test]
fn no_speed_skips_a_trigger() {
    let narrow = Pad { radius: 0.52, ..pad(Vec3::NEG_Z * 5.0) };
    let at = narrow.place.at;
    let with = |add: &dyn Fn(&mut Level)| {
        let mut level = plain();
        add(&mut level);
        stage(level)
    };
    let switch = Switch { pad: narrow, keys: Vec::new(), on: false, seconds: None, visible: true };
    let zone = FallZone { min: at - vec3(1.0, 0.0, 0.001), max: at + vec3(1.0, 1.0, 0.001) };
    let grazed = pickup(at + vec3(0.79, 0.5, 0.0), PickupKind::Bananas(1));
    let teleporter = Teleporter { pad: narrow, to: Vec3::X * 50.0 };
    let cases = [
        (with(&|level| level.goals.push(Goal { pad: narrow, skip: 0 })), finished(0, Outcome::Goal)),
        (with(&|level| level.switches.push(switch.clone())), Event::Switch { switch: 0, on: true }),
        (with(&|level| level.teleporters.push(teleporter)), Event::Teleport { player: 0 }),
        (with(&|level| level.fall_zones.push(zone)), finished(0, Outcome::Fall)),
        (with(&|level| level.pickups.push(grazed)), Event::Pickup { player: 0, pickup: 0 }),
    ];
    let mut dice = Dice::new(3);
    for (stage, event) in cases {
        for _ in 0..20 {
            let mut simulation = go_on(&stage, 1);
            simulation.throw(0, ON_FLOOR + Vec3::Z * dice.between(0.0, 2.0), Vec3::NEG_Z * SPEED_CAP);
            assert_eq!(simulation.run(10, CENTRED), [event]);
        }
    }
}

#[test]
fn a_ball_that_is_not_wholly_inside_a_pad_is_not_held() {
    for (at, held) in [(vec3(0.49, 0.5, 0.0), true), (vec3(0.51, 0.5, 0.0), false), (Vec3::Y * 2.1, false)] {
        let mut simulation = go(floor());
        simulation.throw(0, at + Vec3::NEG_Z * 10.0, Vec3::ZERO);
        assert_eq!(!simulation.run(1, CENTRED).is_empty(), held, "{at}");
    }
}

#[test]
fn alone_a_fall_ends_the_run() {
    let mut level = void();
    level.rules.fall_out = -10.0;
    let mut simulation = go(level);
    assert_eq!(simulation.run(300, CENTRED), [finished(0, Outcome::Fall)]);
    assert_eq!(simulation.outcome(), Some(Outcome::Fall));
    assert!(simulation.ball().at().y < -100.0, "it falls on behind the results");
}

#[test]
fn in_company_a_fallen_ball_returns_beside_whoever_is_at_the_start() {
    let mut level = floor();
    level.pickups.push(pickup(ON_FLOOR, PickupKind::Bananas(3)));
    let mut simulation = go_with(level, 2);
    simulation.run(1, CENTRED);
    simulation.throw(0, Vec3::NEG_Y * 600.0, Vec3::ZERO);
    simulation.throw(1, ON_FLOOR, Vec3::ZERO);
    assert_eq!(simulation.run(61, CENTRED), [finished(0, Outcome::Fall), Event::Respawn { player: 0 }]);
    let ball = simulation.ball();
    assert!(ball.ball.jumped && ball.outcome.is_none() && ball.bananas == 3);
    assert!((1.0..1.5).contains(&ball.at().distance(ON_FLOOR)));
    assert!(simulation.watch(30, CENTRED)[29].grounded);
}

#[test]
fn in_company_the_run_lasts_until_all_have_finished_or_time_is_up() {
    for second_finishes in [true, false] {
        let mut simulation = go_with(floor(), 2);
        simulation.throw(0, vec3(0.0, 0.5, -10.0), Vec3::ZERO);
        assert_eq!(simulation.run(5, CENTRED), [finished(0, Outcome::Goal)]);
        assert_eq!(simulation.outcome(), None);
        if second_finishes {
            simulation.throw(1, vec3(0.0, 0.5, -10.0), Vec3::ZERO);
        }
        let outcome = if second_finishes { Outcome::Goal } else { Outcome::Timeout };
        assert_eq!(simulation.run(3600, CENTRED), [finished(1, outcome)]);
        assert_eq!(simulation.outcome(), Some(Outcome::Goal));
    }
}

#[test]
fn eight_balls_start_apart_and_on_the_floor_of_a_narrow_lane() {
    let mut level = void();
    block(&mut level, vec3(-2.0, -1.0, -9.0), vec3(1.0, 0.0, 9.0), None);
    block(&mut level, vec3(-2.0, 0.0, 1.4), vec3(1.0, 3.0, 9.0), None);
    let mut simulation = go_with(level, 8);
    let balls = simulation.frame().players;
    for (index, ball) in balls.iter().enumerate() {
        assert!(balls[..index].iter().all(|other| other.at().distance(ball.at()) > 1.0));
        assert!((-2.0..1.0).contains(&ball.at().x) && ball.at().z < 0.9, "{ball:?}");
    }
    assert_eq!(simulation.run(30, CENTRED), []);
}

#[test]
fn a_contested_banana_goes_to_the_nearer_ball_whichever_player_that_is() {
    for nearer in 0..2 {
        let mut level = plain();
        level.pickups.push(pickup(vec3(0.0, 0.5, -5.0), PickupKind::Bananas(1)));
        let mut simulation = go_with(level, 2);
        simulation.throw(nearer, vec3(0.6, 0.5, -5.0), Vec3::ZERO);
        simulation.throw(1 - nearer, vec3(-0.7, 0.5, -5.0), Vec3::ZERO);
        assert_eq!(simulation.run(1, CENTRED), [Event::Pickup { player: nearer as u8, pickup: 0 }]);
    }
}

#[test]
fn a_bumper_throws_back_even_a_slow_ball_but_not_from_its_top() {
    let mut level = plain();
    level.bumpers.push(Bumper { place: fixed(Vec3::X * 2.0), radius: 0.5, height: 1.0 });
    let mut simulation = go(level);
    simulation.throw(0, vec3(0.9, 0.5, 0.0), Vec3::X);
    assert_eq!(simulation.run(10, CENTRED), [Event::Bumper { player: 0, bumper: 0 }]);
    assert_near(simulation.ball().velocity.x, -12.6, 0.05);
    simulation.throw(0, vec3(2.0, 1.6, 0.0), Vec3::ZERO);
    assert_eq!(simulation.run(60, CENTRED), []);
}

/// A switch at the start, for a mover that goes along X at one unit a second.
fn switched(seconds: Option<f32>) -> Simulation {
    let mut level = plain();
    slider(&mut level, Ease::Linear, &[(Vec3::ZERO, 0.5), (Vec3::X * 0.5, 99.5), (Vec3::X * 100.0, 1.0)]);
    level.keys.iter_mut().for_each(|key| key.running = false);
    level.switches.push(Switch {
        pad: pad(Vec3::ZERO),
        keys: vec![KeyId(0)],
        on: false,
        seconds,
        visible: true,
    });
    go(level)
}

#[test]
fn a_switch_flips_each_time_that_a_ball_comes_back() {
    let mut simulation = switched(None);
    assert_eq!(simulation.run(60, CENTRED), [Event::Switch { switch: 0, on: true }]);
    for (x, events) in [(1.2, 0), (0.0, 0), (2.0, 0), (0.0, 1)] {
        simulation.throw(0, ON_FLOOR + Vec3::X * x, Vec3::ZERO);
        assert_eq!(simulation.run(20, CENTRED).len(), events);
    }
    assert_eq!(simulation.frame().switches_on, [false]);
    assert_near(simulation.frame().movers[0].pose.translation.x, 2.0, 0.001);
}

#[test]
fn a_timed_switch_returns_once_no_ball_holds_it() {
    let mut simulation = switched(Some(1.0));
    assert_eq!(simulation.run(70, CENTRED), [Event::Switch { switch: 0, on: true }]);
    simulation.throw(0, ON_FLOOR + Vec3::X * 9.0, Vec3::ZERO);
    assert_eq!(simulation.run(200, CENTRED), [Event::Switch { switch: 0, on: false }]);
    assert_near(simulation.frame().movers[0].pose.translation.x, 2.0, 0.001);
}

#[test]
fn a_teleporter_keeps_offset_and_velocity_and_does_not_send_the_ball_straight_back() {
    let mut level = plain();
    let (here, there) = (Vec3::X * 5.0, Vec3::Z * 40.0);
    level.teleporters.push(Teleporter { pad: pad(here), to: there });
    level.teleporters.push(Teleporter { pad: pad(there), to: here });
    let mut simulation = go(level);
    simulation.throw(0, here + vec3(0.2, 0.5, 0.0), Vec3::Z * 3.0);
    assert_eq!(simulation.run(1, CENTRED), [Event::Teleport { player: 0 }]);
    let ball = simulation.ball();
    assert!(ball.ball.jumped && ball.at().distance(there + vec3(0.2, 0.5, 0.05)) < 0.001);
    assert_near(ball.velocity.z, 3.0, 0.02);
    assert_eq!(simulation.run(90, CENTRED), []);
    simulation.throw(0, there + ON_FLOOR, Vec3::ZERO);
    assert_eq!(simulation.run(90, CENTRED), [Event::Teleport { player: 0 }]);
}

#[test]
fn a_ball_changes_size_over_half_a_second_and_only_so_far() {
    for (kind, radius) in [(PickupKind::Grow, 0.75), (PickupKind::Shrink, 0.25)] {
        let mut level = plain();
        level.pickups = vec![pickup(ON_FLOOR, kind); 3];
        let balls = go(level).watch(60, CENTRED);
        assert_near(balls[15].radius, (0.5 + radius) / 2.0, 0.001);
        assert_near(balls[30].radius, radius, 0.001);
        assert_near(balls[59].at().y, radius, 0.01);
        assert!(balls.iter().all(|ball| ball.at().y < 0.76));
    }
}

#[test]
fn a_ball_in_a_tunnel_waits_for_room_to_grow() {
    let mut level = plain();
    block(&mut level, vec3(-3.0, 1.1, -3.0), vec3(3.0, 1.2, 3.0), None);
    level.pickups.push(pickup(ON_FLOOR, PickupKind::Grow));
    let mut simulation = go(level);
    assert!(simulation.watch(90, CENTRED)[89].radius < 0.6);
    assert_eq!(simulation.watch(120, FORWARD)[119].radius, 0.75);
}

#[test]
fn tilt_alone_pushes_a_crate() {
    let mut level = plain();
    level.props.push(prop(PropShape::Crate { size: Vec3::ONE }, vec3(0.0, 0.5, -1.0)));
    let mut simulation = go(level);
    simulation.run(60, FORWARD);
    assert!(simulation.frame().props[0].pose.translation.z < -2.5);
}

#[test]
fn a_ball_pushes_props_and_a_fallen_prop_returns() {
    let mut level = void();
    level.rules.fall_out = -5.0;
    block(&mut level, vec3(-3.0, -1.0, -4.0), vec3(3.0, 0.0, 3.0), None);
    level.props.push(prop(PropShape::Ball { radius: 0.5 }, vec3(0.0, 0.5, -3.0)));
    let mut simulation = go(level);
    simulation.throw(0, ON_FLOOR, Vec3::NEG_Z * 9.0);
    let returned = (0..120).find_map(|_| {
        simulation.step(&[]);
        Some(simulation.frame().props[0]).filter(|prop| prop.jumped)
    });
    assert_eq!(returned.unwrap().pose.translation, vec3(0.0, 0.5, -3.0));
}

#[test]
fn an_absent_player_is_out_of_time_and_the_others_play_on() {
    let mut simulation = go_with(plain(), 2);
    let outcomes = |simulation: &Simulation| {
        simulation.frame().players.iter().map(|player| player.outcome.map(|(how, _)| how)).collect::<Vec<_>>()
    };
    simulation.step(&[Input::ABSENT.present(), Input::ABSENT]);
    assert_eq!((outcomes(&simulation), simulation.outcome()), (vec![None, Some(Outcome::Timeout)], None));
    simulation.step(&[Input::ABSENT; 2]);
    assert_eq!(simulation.outcome(), Some(Outcome::Timeout));
}

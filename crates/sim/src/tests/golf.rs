//! The rules of golf, and its bot.

use std::sync::Arc;

use glam::{Vec3, Vec3Swizzles, vec3};
use tiltlab_level::*;

use super::determinism::HOLE;
use super::race::{bundled_stages, play};
use super::scene::*;
use crate::contest::Contest;
use crate::*;

const PRESS: Input = Input { button: true, ..CENTRED };
const CUP: Vec3 = vec3(20.0, 0.0, -40.0);

fn tee(players: u8) -> Simulation {
    let mut simulation = go_on(&HOLE.stage(), players);
    simulation.run(1, CENTRED);
    simulation
}

fn golf_of(simulation: &Simulation) -> GolfFrame {
    simulation.frame().golf.unwrap()
}

/// Strikes when the meter has run for some ticks.
fn strike(simulation: &mut Simulation, ticks: u32) -> Vec<Event> {
    [(1, CENTRED), (1, PRESS), (ticks - 1, CENTRED), (1, PRESS)]
        .map(|(n, input)| simulation.run(n, input))
        .concat()
}

/// Gives the events until someone is to aim, or the hole is over.
fn wait(simulation: &mut Simulation) -> Vec<Event> {
    let mut events = Vec::new();
    while golf_of(simulation).swing == Swing::Rolling && simulation.outcome().is_none() {
        events.extend(simulation.run(1, CENTRED));
    }
    events
}

/// A stroke that sends the ball off from anywhere.
fn shoot(simulation: &mut Simulation, from: Vec3, velocity: Vec3) -> Vec<Event> {
    strike(simulation, 2);
    simulation.throw(golf_of(simulation).turn.into(), from + Vec3::Y * 0.5, velocity);
    wait(simulation)
}

fn set_loft(simulation: &mut Simulation, loft: f32) {
    let Contest::Golf(golf) = &mut simulation.state.contest else { panic!("not golf") };
    golf.loft = loft;
}

#[test]
fn a_tap_aims_finely_and_holding_quickly() {
    let mut simulation = tee(1);
    let mut degrees = |ticks, x| {
        let before = simulation.ball().heading;
        simulation.run(ticks, Input::from_stick(x, 0.0));
        simulation.run(1, CENTRED);
        (simulation.ball().heading - before).to_degrees()
    };
    assert_near(degrees(5, 1.0), -0.5, 0.01);
    assert_near(degrees(5, -1.0), 0.5, 0.01);
    assert_near(degrees(120, -1.0), 125.0, 0.05);
    for (y, loft) in [(1.0, golf::MAX_LOFT), (-1.0, 0.0)] {
        simulation.run(120, Input::from_stick(0.0, y));
        assert_eq!(golf_of(&simulation).loft, loft);
    }
    assert_eq!((simulation.ball().at(), simulation.ball().tilt.length()), (Vec3::Y * 0.5, 0.0));
}

#[test]
fn the_meter_rises_and_falls_and_only_a_second_press_strikes() {
    let mut simulation = tee(1);
    assert_eq!(simulation.run(90, PRESS), []);
    assert_eq!((golf_of(&simulation).swing, golf_of(&simulation).power), (Swing::Charging, 1.0));
    assert_eq!(simulation.run(200, PRESS), []);
    assert_eq!((golf_of(&simulation).swing, simulation.frame().players[0].strokes), (Swing::Aiming, 0));

    assert_eq!(strike(&mut simulation, 135), [Event::Stroke { player: 0, power: 0.5 }]);
    let physics = Physics::default();
    let launch = golf::launch_velocity(&physics, 0.0, golf_of(&simulation).loft, 0.5);
    assert!(simulation.ball().velocity.distance(launch - Vec3::Y * physics.gravity * TICK) < 0.3);
}

#[test]
fn a_stroke_stops_soon_and_about_where_its_range_says() {
    let mut level = plain();
    (level.mode, level.goals) = (Mode::Golf, HOLE.stage().level().goals.clone());
    let stage = stage(level);
    for loft in [0.0, 10.0, 35.0, 60.0].map(f32::to_radians) {
        for ticks in [15, 45, 90] {
            let mut simulation = go_on(&stage, 1);
            simulation.state.players[0].camera.heading = 0.0;
            set_loft(&mut simulation, loft);
            strike(&mut simulation, ticks);
            let struck = simulation.tick();
            wait(&mut simulation);
            let (went, range) = (
                -simulation.ball().at().z,
                golf::range(&stage.level().physics, loft, ticks as f32 / 90.0, 0.0),
            );
            assert!((went - range).abs() < 0.5 + 0.08 * range, "{loft} {ticks}: {went} for {range}");
            assert!(simulation.tick() - struck < 6 * TICK_HZ);
        }
    }
}

#[test]
fn a_ball_stays_on_a_gentle_slope_and_rolls_off_a_steep_one() {
    for (x, penalty) in [(50.0, false), (70.0, true)] {
        let mut simulation = tee(1);
        let events = shoot(&mut simulation, vec3(x, 5.05, 0.0), Vec3::ZERO);
        assert_eq!(events.contains(&Event::Penalty { player: 0 }), penalty);
        assert!(penalty || simulation.ball().at().distance(vec3(x, 5.5, 0.0)) < 0.1);
    }
}

#[test]
fn a_ball_that_stops_on_a_mover_rides_it() {
    let mut simulation = tee(1);
    shoot(&mut simulation, vec3(-50.0, 0.0, -1.0), Vec3::ZERO);
    let offset = |frame: Frame| frame.players[0].at() - frame.movers[0].pose.translation;
    let (before, at) = (offset(simulation.frame()), simulation.ball().at());
    simulation.run(100, CENTRED);
    assert!(offset(simulation.frame()).distance(before) < 0.001 && simulation.ball().at().distance(at) > 1.0);
}

#[test]
fn a_lost_ball_costs_a_stroke_and_is_played_again_from_where_it_lay() {
    let mut simulation = tee(1);
    shoot(&mut simulation, vec3(5.0, 0.0, -9.0), Vec3::ZERO);
    let lie = simulation.ball().at();
    let events = shoot(&mut simulation, vec3(29.0, 0.0, 0.0), Vec3::X * 10.0);
    assert_eq!(
        events,
        [Event::Penalty { player: 0 }, Event::Respawn { player: 0 }, Event::Turn { player: 0 }]
    );
    assert_eq!((simulation.ball().at(), simulation.frame().players[0].strokes), (lie, 3));
}

#[test]
fn the_cup_takes_a_ball_that_is_slow_enough_low_enough_and_over_it() {
    for (aside, height, speed, drops) in [
        (0.0, 0.0, 5.0, true),
        (0.0, 0.0, 11.0, true),
        (0.0, 0.0, 16.0, false),
        (0.9, 0.0, 5.0, true),
        (0.9, 0.0, 11.0, false),
        (1.1, 0.0, 5.0, false),
        (0.0, 4.0, 10.0, false),
    ] {
        let mut simulation = tee(1);
        shoot(&mut simulation, CUP + vec3(aside, height, 1.5), Vec3::NEG_Z * speed);
        assert_eq!(simulation.outcome(), drops.then_some(Outcome::Goal), "{aside} {height} {speed}");
        simulation.run(35, CENTRED);
        assert!(!drops || simulation.ball().at().distance(CUP) < 0.1);
    }
}

#[test]
fn each_turn_starts_aimed_down_the_hole() {
    let mut simulation = tee(1);
    assert!(simulation.ball().heading == 0.0 && golf_of(&simulation).loft > 0.0);
    for lie in [vec3(2.0, 0.0, -35.0), vec3(25.0, 0.0, -50.0)] {
        shoot(&mut simulation, lie, Vec3::ZERO);
        let aim = camera::axes(simulation.ball().heading)[1];
        assert!(aim.dot((CUP - lie).xz().normalize()) > 0.9999 && golf_of(&simulation).loft == 0.0);
    }
}

#[test]
fn players_take_turns_through_each_other_until_each_has_holed_out_left_or_picked_up() {
    let mut simulation = tee(4);
    simulation.step(&[CENTRED, PRESS, PRESS, PRESS]);
    assert_eq!(golf_of(&simulation).swing, Swing::Aiming, "only the player whose turn it is counts");
    let mut putt = || {
        let turn = usize::from(golf_of(&simulation).turn);
        assert_eq!(simulation.frame().players[turn].at(), Vec3::Y * 0.5);
        shoot(&mut simulation, Vec3::ZERO, Vec3::NEG_Z * 10.0);
        simulation.state.players[turn].position
    };
    assert!(putt().distance(putt()) < 0.001);

    simulation.step(&[CENTRED, CENTRED, Input::ABSENT]);
    assert_eq!(wait(&mut simulation), [Event::Turn { player: 3 }]);
    shoot(&mut simulation, CUP, Vec3::ZERO);
    let mut turns = Vec::new();
    while simulation.outcome().is_none() {
        turns.push(golf_of(&simulation).turn);
        shoot(&mut simulation, if turns.len() == 4 { CUP } else { Vec3::ZERO }, Vec3::ZERO);
    }
    let frame = simulation.frame();
    assert_eq!(turns, [0, 1, 0, 1, 0, 0, 0, 0, 0]);
    assert_eq!(frame.players.iter().map(|player| player.strokes).collect::<Vec<_>>(), [8, 3, 8, 1]);
    assert_eq!((frame.standings(), simulation.outcome()), (vec![3, 1, 0, 2], Some(Outcome::Goal)));
}

#[test]
fn a_ball_that_never_stops_still_ends_its_stroke() {
    let mut level = (**HOLE.stage().level()).clone();
    level.bumpers =
        [-2.0, 2.0].map(|x| Bumper { place: fixed(vec3(x, 0.0, -9.0)), radius: 1.0, height: 2.0 }).into();
    let mut simulation = go(level);
    assert_eq!(
        shoot(&mut simulation, Vec3::NEG_Z * 9.0, Vec3::X * 9.0).last(),
        Some(&Event::Turn { player: 0 })
    );
}

/// The bot's strokes, if it holes out.
pub fn strokes(stage: &Arc<Stage>, seed: u64) -> Option<u8> {
    let (mut simulation, mut bot) = (go_on(stage, 1), Bot::new(stage.level(), 0, seed));
    play(&mut simulation, |simulation| bot.input(simulation));
    (simulation.outcome() == Some(Outcome::Goal)).then(|| simulation.frame().players[0].strokes)
}

#[test]
fn the_bot_plays_every_bundled_hole_in_about_par() {
    let check = |(name, stage): (String, Arc<Stage>)| {
        let solved = solve(stage.clone(), &Source::from_ron(""), Method::default());
        let rounds: Vec<_> = (1..=8).map(|seed| strokes(&stage, seed).expect(&name)).collect();
        let over = f32::from(rounds.iter().sum::<u8>()) / 8.0 - f32::from(stage.level().rules.par);
        assert!(solved.outcome() == Some(Outcome::Goal) && over.abs() <= 1.0, "{name}: {rounds:?}");
    };
    assert_eq!(bundled_stages(Mode::Golf).map(check).count(), 6);
}

fn hole_with(elements: &str, players: u8) -> Simulation {
    let text = format!(
        "(mode: Golf, elements: [Start(), Floor(size: (40, 40)), Goal(at: (15, 0, 15)), {elements}])"
    );
    go_on(&Arc::new(Stage::new(Source::from_ron(&text).read().unwrap())), players)
}

#[test]
fn a_belt_carries_a_ball_to_its_end_or_to_a_wall() {
    let belt = "Conveyor(at: (9, 0.2, 0), size: (4, 10), speed: 3)";
    for (wall, stops) in [("", -8.0..-5.0), ("Box(at: (9, 0, -3), size: (4, 2, 1))", -2.1..-1.9)] {
        let mut simulation = hole_with(&format!("{belt}, {wall}"), 1);
        shoot(&mut simulation, vec3(9.0, 0.2, 4.0), Vec3::ZERO);
        let (at, seconds) = (simulation.ball().at(), simulation.state.clock / TICK_HZ);
        assert!(stops.contains(&at.z) && seconds < 8, "{at} after {seconds} s");
    }
}

#[test]
fn a_ball_that_lies_in_a_switch_neither_holds_it_nor_flips_it_again_when_struck() {
    let gate =
        r#"Moving(at: (-9, 0, 0), name: "gate", paused: true, spin: 90, with: [Box(size: (1, 1, 1))])"#;
    let mut simulation = hole_with(&format!(r#"{gate}, Switch(at: (9, 0, 0), group: "gate")"#), 2);
    for on in [true, false] {
        let events = shoot(&mut simulation, Vec3::X * 9.0, Vec3::ZERO);
        assert!(events.contains(&Event::Switch { switch: 0, on }), "{events:?}");
    }
    let events = [strike(&mut simulation, 15), wait(&mut simulation)].concat();
    assert!(matches!(events[..], [Event::Stroke { .. }, Event::Turn { .. }]), "{events:?}");
}

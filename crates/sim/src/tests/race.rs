//! The rules of a race, and its bots.

use std::sync::Arc;

use glam::{Vec3, Vec3Swizzles, vec3};
use tiltlab_level::*;

use super::determinism::CIRCUIT;
use super::scene::*;
use crate::contest::Contest;
use crate::*;

const HELD: Input = Input { button: true, ..CENTRED };

fn start(stage: &Arc<Stage>, players: u8) -> Simulation {
    let mut simulation = Simulation::new(stage.clone(), Setup::for_level(stage.level(), players));
    simulation.run(ready_ticks(Mode::Race), CENTRED);
    simulation
}

fn race_of(simulation: &Simulation) -> RaceFrame {
    simulation.frame().players[0].race.unwrap()
}

/// Throws the first ball through a checkpoint, `aside` to the right of its middle, and gives the events.
fn cross(simulation: &mut Simulation, checkpoint: usize, aside: f32, speed: f32) -> Vec<Event> {
    let Checkpoint { at, heading, .. } = simulation.stage().level().checkpoints[checkpoint];
    let [right, forward] = camera::axes(heading).map(|axis| vec3(axis.x, 0.0, axis.y));
    let velocity = forward * speed;
    simulation.throw(0, at + Vec3::Y * 2.0 + right * aside - velocity * TICK / 2.0, velocity);
    simulation.run(1, CENTRED)
}

/// Plays to the end, with the first ball's input from `driver`, and gives the events.
pub fn play(simulation: &mut Simulation, mut driver: impl FnMut(&Simulation) -> Input) -> Vec<Event> {
    let mut events = Vec::new();
    while simulation.outcome().is_none() {
        simulation.step(&[driver(simulation)]);
        events.extend(simulation.events());
        assert!(simulation.tick() < 600 * TICK_HZ, "{:#?}", simulation.frame().players);
    }
    events
}

/// Someone with four keys, who looks down the middle of the road and makes up their mind seven times a second.
pub fn keyboard() -> impl FnMut(&Simulation) -> Input {
    let mut keys = FORWARD;
    move |simulation| {
        let (player, Contest::Race(race)) = (&simulation.state.players[0], &simulation.state.contest) else {
            panic!("not a race")
        };
        if simulation.tick().is_multiple_of(9) {
            let ahead = race.circuit.line.at(race.racers[0].along + 14.0) - player.position;
            let astray = camera::axes(player.camera.heading)[0].dot(ahead.xz().normalize());
            keys = Input::from_stick(if astray.abs() > 0.12 { astray.signum() } else { 0.0 }, 1.0);
        }
        keys
    }
}

pub fn bundled_stages(mode: Mode) -> impl Iterator<Item = (String, Arc<Stage>)> {
    bundled().into_iter().filter(move |listing| listing.mode == mode).map(|listing| {
        let level = load(listing.name.as_ref(), &Progress::default()).unwrap().level;
        (listing.name, Arc::new(Stage::new(level)))
    })
}

#[test]
fn six_balls_wait_apart_through_a_countdown_of_three_seconds() {
    let stage = CIRCUIT.stage();
    for (players, count) in [(1, 6), (4, 6), (8, 8)] {
        let mut simulation = Simulation::new(stage.clone(), Setup::for_level(stage.level(), players));
        let grid = simulation.frame();
        assert_eq!((grid.players.len(), balls(Mode::Race, players)), (count, count as u8));
        for (index, one) in grid.players.iter().enumerate() {
            assert!(grid.players[..index].iter().all(|other| other.at().distance(one.at()) > 1.0));
        }
        assert_eq!(simulation.run(179, FORWARD), []);
        assert_eq!(simulation.run(1, FORWARD), [Event::Go]);
        assert!(
            simulation.frame().players.iter().zip(&grid.players).all(|(now, then)| now.at() == then.at())
        );
    }
}

#[test]
fn a_lap_takes_every_checkpoint_in_order_at_any_speed() {
    let mut simulation = start(&CIRCUIT.stage(), 6);
    let count = simulation.stage().level().checkpoints.len();
    assert_eq!(cross(&mut simulation, 0, 0.0, 10.0), [], "the start line is not a lap");
    assert_eq!(cross(&mut simulation, 1, 0.0, -10.0), [], "backwards");
    assert_eq!(cross(&mut simulation, 1, 7.0, 10.0), [], "beside it");
    for lap in 1..=2 {
        for checkpoint in 1..count {
            let RaceFrame { lap: shown, next_checkpoint, .. } = race_of(&simulation);
            assert_eq!((shown, next_checkpoint as usize), (lap, checkpoint));
            assert_eq!(cross(&mut simulation, checkpoint, 1.0, SPEED_CAP), [Event::Checkpoint { player: 0 }]);
        }
        let ends = [Event::Lap { player: 0, lap: 2 }, Event::Finished { player: 0, outcome: Outcome::Goal }];
        assert_eq!(cross(&mut simulation, 0, 0.0, 10.0), [ends[usize::from(lap) - 1]]);
    }
    let RaceFrame { lap, place, best_lap, .. } = race_of(&simulation);
    assert_eq!((lap, place, best_lap), (2, 1, Some(count as u32)));
}

#[test]
fn a_fall_a_short_cut_or_the_button_puts_a_ball_back_at_its_checkpoint_beside_any_other() {
    let mishaps: [fn(&mut Simulation); 3] = [
        |simulation| simulation.throw(0, vec3(50.0, -50.0, 0.0), Vec3::ZERO),
        |simulation| _ = cross(simulation, 3, 0.0, 10.0),
        |simulation| (0..TICK_HZ).for_each(|_| simulation.step(&[HELD])),
    ];
    for mishap in mishaps {
        let mut simulation = start(&CIRCUIT.stage(), 6);
        let checkpoint = simulation.stage().level().checkpoints[1];
        cross(&mut simulation, 1, 0.0, 1.0);
        mishap(&mut simulation);
        let back = (0..2 * TICK_HZ).any(|_| {
            simulation.throw(1, checkpoint.at + Vec3::Y * 0.5, Vec3::ZERO);
            simulation.run(1, CENTRED).contains(&Event::Respawn { player: 0 })
        });
        let ball = simulation.ball();
        assert!(back && (1.0..2.0).contains(&ball.at().distance(checkpoint.at + Vec3::Y * 0.5)), "{ball:?}");
        assert_eq!((ball.heading, race_of(&simulation).next_checkpoint), (checkpoint.heading, 2));
    }
}

#[test]
fn places_follow_the_balls_and_a_second_of_going_back_is_the_wrong_way() {
    let mut simulation = start(&CIRCUIT.stage(), 6);
    for (player, z) in [(0, 1.0), (3, 0.0), (5, -1.0)] {
        simulation.throw(player, vec3(player as f32 - 3.0, 0.5, z), Vec3::ZERO);
    }
    simulation.run(3, CENTRED);
    assert_eq!((&simulation.frame().standings()[..3], race_of(&simulation).place), (&[5, 3, 0][..], 3));

    let mut wrong_after = |ticks, speed| {
        for _ in 0..ticks {
            simulation.throw(0, vec3(0.0, 0.5, -5.0), Vec3::NEG_Z * speed);
            simulation.run(1, CENTRED);
        }
        race_of(&simulation).wrong_way
    };
    let seen = [wrong_after(30, -5.0), wrong_after(40, -5.0), wrong_after(30, 0.0), wrong_after(1, 5.0)];
    assert_eq!(seen, [false, true, true, false]);
}

#[test]
fn the_race_ends_a_while_after_the_winner_with_a_player_who_left_in_last_place() {
    let mut simulation = start(&CIRCUIT.stage(), 2);
    let mut bot = Bot::new(simulation.stage().level(), 1, 0);
    while simulation.outcome().is_none() {
        let leaver = if simulation.tick() < 500 { bot.input(&simulation) } else { Input::ABSENT };
        simulation.step(&[CENTRED, leaver]);
    }
    let frame = simulation.frame();
    let standings = frame.standings();
    let results: Vec<_> =
        standings.iter().map(|&one| frame.players[usize::from(one)].outcome.unwrap()).collect();
    assert_eq!((&standings[4..], simulation.outcome()), (&[0, 1][..], Some(Outcome::Timeout)));
    assert!(results[..4].is_sorted_by_key(|result| result.1) && results[3].0 == Outcome::Goal, "{results:?}");
    assert_eq!(results[4], (Outcome::Timeout, results[0].1 + 20 * TICK_HZ));
}

#[test]
fn bots_finish_however_they_are_knocked_about_or_shut_in() {
    let (stage, mut dice) = (CIRCUIT.stage(), Dice::new(3));
    let mut level = (**stage.level()).clone();
    // A ledge outside the wall, from which there is no way back.
    block(&mut level, vec3(4.5, -2.0, -30.0), vec3(40.0, -1.0, 30.0), None);
    let mut simulation = start(&super::scene::stage(level), 1);
    let mut bot = Bot::new(stage.level(), 0, 0);
    simulation.throw(1, vec3(8.0, 0.0, -5.0), Vec3::ZERO);
    let mut events = Vec::new();
    for _ in 0..12 {
        for _ in 0..TICK_HZ {
            simulation.step(&[bot.input(&simulation)]);
            events.extend(simulation.frame().events);
        }
        simulation.state.players[2 + dice.below(4)].velocity = dice.direction() * 25.0;
    }
    play(&mut simulation, |simulation| bot.input(simulation));
    assert!(events.contains(&Event::Respawn { player: 1 }));
    let players = simulation.frame().players;
    assert!(players.iter().all(|one| one.outcome.unwrap().0 == Outcome::Goal), "{players:#?}");
}

#[test]
fn a_circuit_with_no_route_is_driven_from_checkpoint_to_checkpoint() {
    let mut level = (**CIRCUIT.stage().level()).clone();
    level.route.clear();
    let replay = solve(stage(level), &Source::from_ron(""), Method::default());
    assert_eq!(replay.outcome(), Some(Outcome::Goal));
}

#[test]
fn on_every_bundled_circuit_the_bots_finish_and_a_keyboard_beats_most_of_them() {
    assert_eq!(bundled_stages(Mode::Race).map(check_circuit).count(), 3);
}

pub fn check_circuit((name, stage): (String, Arc<Stage>)) {
    let (mut simulation, mut bot) = (start(&stage, 1), Bot::new(stage.level(), 0, 0));
    let events = play(&mut simulation, |simulation| bot.input(simulation));
    let players = simulation.frame().players;
    let mut times = Vec::new();
    for (player, one) in (0..).zip(&players) {
        let ((outcome, time), lap) = (one.outcome.unwrap(), one.race.unwrap().best_lap.unwrap() / TICK_HZ);
        assert!(outcome == Outcome::Goal && (18..32).contains(&lap), "{name}: {one:?}");
        assert!(events.contains(&Event::Boost { player }), "{name}: {player} took no boost");
        times.push(time);
    }
    times.sort();
    assert!((3..20).contains(&((times[5] - times[0]) / TICK_HZ)), "{name}: {times:?}");

    let mut simulation = start(&stage, 1);
    play(&mut simulation, keyboard());
    assert!(race_of(&simulation).place <= 3, "{name}: {:?}", race_of(&simulation));
}

#[test]
fn a_bot_that_is_only_slow_is_not_put_back() {
    let changes: [fn(&mut Level); 3] = [
        |level| level.physics.gravity = 1.5,
        |level| level.route.iter_mut().for_each(|waypoint| waypoint.speed = 1.0),
        |level| (level.physics.ball_radius, level.physics.drag) = (1.0, 0.1),
    ];
    for (index, change) in changes.into_iter().enumerate() {
        let mut level = (**CIRCUIT.stage().level()).clone();
        level.boosts.clear();
        change(&mut level);
        let mut simulation = start(&stage(level), 5);
        simulation.throw(5, vec3(0.0, 1.0, -6.0), Vec3::ZERO);
        let events = simulation.run(20 * TICK_HZ, CENTRED);
        assert_eq!(events.first(), Some(&Event::Checkpoint { player: 5 }), "change {index}");
    }
}

//! What there was to see in each tick, kept small.
//!
//! A tick becomes a row of whole numbers. Each is stored as its difference from where the two rows before were
//! heading, which is zero for anything that is still or steady, and runs of zeros are left out.

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};
use tiltlab_level::limits::Limit;
use tiltlab_level::{KeyId, Level};

use crate::contest::Contest;
use crate::movers::{self, Clock, Clocks};
use crate::{
    BodyFrame, Event, Frame, MAX_PLAYERS, Outcome, Phase, PlayerFrame, Pose, Simulation, Swing, TICK,
};

pub(super) const MAX_PROPS: usize = 64;
/// Steps in a unit or a radian: under a pixel from the chase camera.
const FINE: f32 = 1024.0;
/// Steps in a quaternion's component: about half a degree.
const COARSE: f32 = 256.0;
const PHASES: [Phase; 3] = [Phase::Ready, Phase::Rolling, Phase::Over];
const OUTCOMES: [Option<Outcome>; 4] =
    [None, Some(Outcome::Goal), Some(Outcome::Fall), Some(Outcome::Timeout)];
const SWINGS: [Swing; 3] = [Swing::Aiming, Swing::Charging, Swing::Rolling];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Track {
    pub columns: Columns,
    pub balls: u8,
    pub movers: u32,
    pub props: u8,
    /// For tick 0 and each after it: the row, as pairs of a count of zeros and the difference that follows them,
    /// and then the events.
    pub samples: Vec<u8>,
}

/// What a row holds after the numbers that every row has.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Columns {
    /// Nothing, as in format 1.
    Common,
    Floor,
    Race,
    Golf,
}

type Sample = (Vec<(u32, i64)>, Vec<Event>);

impl Track {
    pub fn bytes(&self) -> usize {
        self.samples.len()
    }

    pub fn is_consistent(&self) -> bool {
        (1..=MAX_PLAYERS).contains(&self.balls.into())
            && self.movers as usize <= Limit::Movers.most()
            && usize::from(self.props) <= MAX_PROPS
    }
}

/// The part of a frame that goes in a row.
#[derive(Clone, Default)]
struct View {
    frame: Frame,
    clocks: Vec<Clocks>,
}

impl View {
    /// Passes every number to `cell` as a whole number, in the order of a row, and takes back what it returns.
    /// Writing and reading both go through here, so they can't disagree.
    fn exchange(&mut self, columns: Columns, cell: impl FnMut(i64) -> i64) {
        let (frame, row) = (&mut self.frame, &mut Cells(cell));
        row.choice(&mut frame.phase, &PHASES);
        row.count(&mut frame.clock);
        row.optional(&mut frame.ticks_left);
        row.count(&mut frame.bananas_needed);
        for player in &mut frame.players {
            row.body(&mut player.ball);
            let PlayerFrame { radius, tilt, heading, pitch, .. } = player;
            for real in [radius, &mut tilt.x, &mut tilt.y, heading, pitch] {
                row.real(real, FINE);
            }
            row.choice(&mut player.grounded, &[false, true]);
            row.count(&mut player.bananas);
            row.count(&mut player.score);
            let (mut outcome, mut clock) =
                player.outcome.map_or((None, 0), |(outcome, at)| (Some(outcome), at));
            row.choice(&mut outcome, &OUTCOMES);
            row.count(&mut clock);
            player.outcome = outcome.map(|outcome| (outcome, clock));
        }
        for (mover, clocks) in frame.movers.iter_mut().zip(&mut self.clocks) {
            row.choice(&mut mover.jumped, &[false, true]);
            for clock in clocks {
                row.count(&mut clock.key.0);
                clock.beats = row.0(clock.beats as i64) as u64;
            }
        }
        for prop in &mut frame.props {
            row.body(prop);
        }
        let balls = frame.players.len() as u8;
        match columns {
            Columns::Common => {}
            Columns::Floor => frame.players.iter_mut().for_each(|player| row.byte(&mut player.skip)),
            Columns::Race => {
                for race in frame.players.iter_mut().map(|player| player.race.get_or_insert_default()) {
                    row.byte(&mut race.lap);
                    row.count(&mut race.next_checkpoint);
                    row.byte(&mut race.place);
                    row.optional(&mut race.best_lap);
                    row.choice(&mut race.wrong_way, &[false, true]);
                    race.place = race.place.clamp(1, balls);
                }
            }
            Columns::Golf => {
                frame.players.iter_mut().for_each(|player| row.byte(&mut player.strokes));
                let golf = frame.golf.get_or_insert_default();
                row.byte(&mut golf.turn);
                row.choice(&mut golf.swing, &SWINGS);
                row.real(&mut golf.power, FINE);
                row.real(&mut golf.loft, FINE);
                golf.turn %= balls;
            }
        }
    }
}

struct Cells<F>(F);

impl<F: FnMut(i64) -> i64> Cells<F> {
    fn count(&mut self, value: &mut u32) {
        *value = self.0((*value).into()) as u32;
    }

    fn byte(&mut self, value: &mut u8) {
        *value = self.0((*value).into()) as u8;
    }

    fn optional(&mut self, value: &mut Option<u32>) {
        *value = self.0(value.map_or(-1, i64::from)).try_into().ok();
    }

    fn real(&mut self, value: &mut f32, steps: f32) {
        *value = self.0((*value * steps).round() as i64) as f32 / steps;
    }

    fn choice<T: Copy + PartialEq>(&mut self, value: &mut T, choices: &[T]) {
        let index = choices.iter().position(|choice| choice == value).unwrap_or_default();
        *value = choices[self.0(index as i64) as usize % choices.len()];
    }

    fn body(&mut self, body: &mut BodyFrame) {
        let (mut translation, mut rotation) =
            (body.pose.translation.to_array(), body.pose.rotation.to_array());
        translation.iter_mut().for_each(|value| self.real(value, FINE));
        rotation.iter_mut().for_each(|value| self.real(value, COARSE));
        let rotation = glam::Vec4::from(rotation).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4);
        body.pose = Pose::from_parts(translation.into(), rotation);
        self.choice(&mut body.jumped, &[false, true]);
    }
}

/// For each cell, its last value and how much that had changed.
#[derive(Clone, Default)]
struct Trend(Vec<(i64, i64)>);

impl Trend {
    /// Moves a cell on to the value that `choose` makes of the expected one.
    fn advance(&mut self, cell: usize, choose: impl FnOnce(i64) -> i64) -> i64 {
        let first = cell == self.0.len();
        self.0.extend(first.then_some((0, 0)));
        let (last, change) = self.0[cell];
        let value = choose(last.wrapping_add(change));
        self.0[cell] = (value, value.wrapping_sub(last));
        value
    }
}

#[derive(Default)]
pub(super) struct TrackWriter(Trend);

impl TrackWriter {
    pub fn start(simulation: &Simulation) -> (Track, Self) {
        let level = simulation.stage().level();
        let props = level.props.len().min(MAX_PROPS) as u8;
        let columns = match simulation.state.contest {
            Contest::Floor => Columns::Floor,
            Contest::Race(_) => Columns::Race,
            Contest::Golf(_) => Columns::Golf,
        };
        let (balls, movers) = (simulation.state.players.len() as u8, level.movers.len() as u32);
        let mut track = Track { columns, balls, movers, props, samples: Vec::new() };
        let mut writer = Self::default();
        writer.append(&mut track, simulation);
        (track, writer)
    }

    /// Gives the frame that it wrote, less its events.
    pub fn append(&mut self, track: &mut Track, simulation: &Simulation) -> Frame {
        let frame = simulation.frame_with_props(MAX_PROPS);
        let mut view = View { frame, clocks: simulation.state.movers.clocks.clone() };
        let (mut differences, mut cell, mut zeros) = (Vec::new(), 0, 0);
        view.exchange(track.columns, |value| {
            self.0.advance(cell, |expected| {
                match value.wrapping_sub(expected) {
                    0 => zeros += 1,
                    difference => differences.push((std::mem::take(&mut zeros), difference)),
                }
                value
            });
            cell += 1;
            value
        });
        let sample: Sample = (differences, std::mem::take(&mut view.frame.events));
        postcard::to_io(&sample, &mut track.samples).expect("a Vec takes any length");
        view.frame
    }
}

#[derive(Clone)]
pub(super) struct TrackReader {
    /// Into the samples.
    offset: usize,
    trend: Trend,
    view: View,
}

impl TrackReader {
    /// A reader before the track's first sample. The rows can be read with any level, even an empty one.
    pub fn new(track: &Track, level: &Level) -> Self {
        let frame = Frame {
            players: vec![PlayerFrame::default(); track.balls.into()],
            movers: vec![BodyFrame::default(); track.movers as usize],
            props: vec![BodyFrame::default(); track.props.into()],
            pickups_taken: vec![false; level.pickups.len()],
            switches_on: level.switches.iter().map(|switch| switch.on).collect(),
            ..Frame::default()
        };
        let clocks = vec![[Clock { key: KeyId(0), beats: 0 }; 2]; track.movers as usize];
        Self { offset: 0, trend: Trend::default(), view: View { frame, clocks } }
    }

    /// Reads the next sample. `None` at the end.
    pub fn advance(&mut self, track: &Track, level: &Level) -> Option<()> {
        let ((differences, mut events), rest): (Sample, _) =
            postcard::take_from_bytes(&track.samples[self.offset..]).ok()?;
        let first = self.offset == 0;
        self.offset = track.samples.len() - rest.len();

        let before: Vec<Vec3> =
            self.view.frame.players.iter().map(|player| player.ball.pose.translation).collect();
        let mut differences = (differences.into_iter())
            .flat_map(|(zeros, difference)| std::iter::repeat_n(0, zeros as usize).chain([difference]));
        let mut cells = 0..;
        self.view.exchange(track.columns, |_| {
            let cell = cells.next().unwrap_or_default();
            self.trend.advance(cell, |expected| expected.wrapping_add(differences.next().unwrap_or(0)))
        });

        let frame = &mut self.view.frame;
        frame.tick += u32::from(!first);
        for (player, before) in frame.players.iter_mut().zip(before).filter(|(p, _)| !first && !p.ball.jumped)
        {
            player.velocity = (player.ball.pose.translation - before) / TICK;
        }
        events.retain(|event| apply(*event, frame, level));
        frame.events = events;
        Some(())
    }

    /// The last sample as it was read, with the movers not placed.
    pub fn sample(&self) -> &Frame {
        &self.view.frame
    }

    /// The frame of the last sample read. A later release may build other tables from the same level file, so
    /// whatever no longer fits the level is left out, or stays where it starts.
    pub fn frame(&self, level: &Level) -> Frame {
        let mut frame = self.view.frame.clone();
        let mut clocks = movers::first_clocks(level);
        for (clocks, recorded) in clocks.iter_mut().zip(&self.view.clocks) {
            if recorded.iter().all(|clock| clock.key.index() < level.keys.len()) {
                *clocks = *recorded;
            }
        }
        frame.movers.resize(clocks.len(), BodyFrame::default());
        for (mover, pose) in frame.movers.iter_mut().zip(movers::poses(level, &clocks)) {
            mover.pose = pose;
        }
        frame.props.truncate(level.props.len());
        for race in frame.players.iter_mut().filter_map(|player| player.race.as_mut()) {
            race.next_checkpoint %= level.checkpoints.len().max(1) as u32;
        }
        frame
    }
}

/// Makes an event's lasting change to a frame. False if it names something that is not there.
fn apply(event: Event, frame: &mut Frame, level: &Level) -> bool {
    let exists = |player: u8| usize::from(player) < frame.players.len();
    let set = |flags: &mut [bool], index: u32, value| {
        flags.get_mut(index as usize).map(|flag| *flag = value).is_some()
    };
    match event {
        Event::Go => true,
        Event::Pickup { player, pickup } => exists(player) && set(&mut frame.pickups_taken, pickup, true),
        Event::Switch { switch, on } => set(&mut frame.switches_on, switch, on),
        Event::Bumper { player, bumper } => exists(player) && (bumper as usize) < level.bumpers.len(),
        Event::Teleport { player }
        | Event::Crushed { player }
        | Event::Finished { player, .. }
        | Event::Respawn { player }
        | Event::Boost { player }
        | Event::Checkpoint { player }
        | Event::Lap { player, .. }
        | Event::Stroke { player, .. }
        | Event::Penalty { player }
        | Event::Turn { player }
        | Event::Impact { player, .. } => exists(player),
    }
}

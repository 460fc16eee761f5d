//! One peer's match.
//!
//! It is simulated twice. The predicted run keeps up with the player, and is rolled back when a guess was wrong.
//! The confirmed run follows as fast as everyone's inputs come and never goes back: hashes, results and the replay
//! are all taken from it.

mod feed;
mod ledger;
mod pace;
mod rollback;
mod shot_clock;
mod view;

use tiltlab_sim::{Bot, CollisionDiagnostics, Frame, Input, Recorder, Setup, Simulation, StateHash};

pub(crate) use self::ledger::Ledger;
pub(crate) use self::pace::Pace;
use self::rollback::Rollback;
use self::shot_clock::ShotClock;
use self::view::View;
use crate::message::{Round, Span};
use crate::{Content, Ending, Label, MAX_INPUT_DELAY, News, Options, PREDICTION_WINDOW, Record};

/// In ticks: no honest peer's inputs are further ahead of another's tick.
const FURTHEST_AHEAD: u32 = PREDICTION_WINDOW + 2 * (MAX_INPUT_DELAY + 1);
/// The hashes in a datagram. With this many, the first that differs is nearly always among those that arrive.
const HASHES_SENT: usize = 12;

/// Counts since the match began.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RollbackDiagnostics {
    pub updates: u32,
    /// The updates that played no tick, to wait for inputs or to let the host catch up.
    pub stalls: u32,
    pub rollbacks: u32,
    /// The ticks played again in the last update.
    pub depth: u32,
}

pub struct Match {
    pub(crate) round: Round,
    content: Content,
    names: Vec<Label>,
    me: u8,
    pub(crate) ledger: Ledger,
    /// The last tick, once that is known.
    pub(crate) end: Option<u32>,
    bots: Vec<(u8, Bot)>,
    shot_clock: ShotClock,
    predicted: Rollback,
    view: View,
    confirmed: Simulation,
    recorder: Recorder,
    /// Of each confirmed tick, from 0.
    hashes: Vec<StateHash>,
    agreed: u32,
    /// The players whose going has been announced.
    missed: Vec<u8>,
    diagnostics: RollbackDiagnostics,
}

impl Match {
    pub(crate) fn new(round: Round, content: &Content, names: Vec<Label>, me: u8, options: &Options) -> Self {
        let setup = Setup::for_level(content.stage.level(), names.len() as u8);
        let [confirmed, mut predicted] = [(); 2].map(|()| Simulation::new(content.stage.clone(), setup));
        // Most of its steps are repeats, whose time nobody reads.
        predicted.set_timed(false);
        let mut playing = Self {
            round,
            content: content.clone(),
            me,
            ledger: Ledger::new(names.len()),
            names,
            end: options.ticks,
            bots: Vec::new(),
            shot_clock: ShotClock::default(),
            predicted: Rollback::new(predicted),
            view: View::new(confirmed.frame()),
            recorder: Recorder::new(&confirmed, &content.source),
            hashes: vec![confirmed.hash()],
            confirmed,
            agreed: 0,
            missed: Vec::new(),
            diagnostics: RollbackDiagnostics::default(),
        };
        if options.bot {
            playing.add_bot(me);
        }
        playing
    }

    pub(crate) fn add_bot(&mut self, player: u8) {
        self.bots.push((player, Bot::new(self.content.stage.level(), player, player.into())));
    }

    /// Takes another player's inputs from the network.
    pub(crate) fn learn(&mut self, player: u8, inputs: &Span<Input>) {
        if player != self.me {
            self.ledger.extend(player, inputs, self.tick() + FURTHEST_AHEAD);
        }
    }

    /// The player has gone, from the first tick for which it gave no input.
    pub(crate) fn withdraw(&mut self, player: u8) {
        self.ledger.push(player, Input::ABSENT);
    }

    /// Predicts up to `ticks` further, confirms what can be, and makes the next frame.
    pub(crate) fn update(&mut self, input: Input, ticks: u32, options: &Options) {
        self.predicted.simulation.set_method(options.method);
        self.confirmed.set_method(options.method);
        let (before, end) = (self.tick(), self.end.unwrap_or(u32::MAX));
        self.diagnostics.depth = 0;
        for _ in 0..ticks.min(end.saturating_sub(before)) {
            self.commit(input, options.input_delay.min(MAX_INPUT_DELAY));
            let Some(depth) = self.predicted.advance(&self.ledger, &mut self.view) else { break };
            self.diagnostics.rollbacks += u32::from(depth > 0);
            self.diagnostics.depth += depth;
        }
        if before < end {
            self.diagnostics.updates += 1;
            self.diagnostics.stalls += u32::from(self.tick() == before);
        }

        while self.confirmed.tick() < self.ledger.common_reach().min(end) {
            self.confirm();
        }
        self.view.compose(&self.confirmed.frame());
    }

    /// Enters this machine's inputs. After a change of delay an input is repeated, or skipped, to fill each tick once.
    fn commit(&mut self, input: Input, delay: u32) {
        let tick = self.tick();
        let mut own =
            self.shot_clock.input(input.present(), self.me, &self.view.frame, &self.predicted.simulation);
        for (player, bot) in &mut self.bots {
            if *player == self.me {
                own = bot.input(&self.predicted.simulation);
            } else if self.ledger.reach(*player) <= tick {
                self.ledger.push(*player, bot.input(&self.predicted.simulation));
            }
        }
        while self.ledger.reach(self.me) <= tick + delay {
            self.ledger.push(self.me, own);
        }
    }

    fn confirm(&mut self) {
        let tick = self.confirmed.tick();
        let inputs: Vec<_> =
            self.ledger.players().filter_map(|player| self.ledger.get(player, tick)).collect();
        self.confirmed.step(&inputs);
        self.recorder.record(&inputs, &self.confirmed);
        self.hashes.push(self.confirmed.hash());
        self.view.note_confirmed(self.confirmed.events());
    }

    /// Sets the end, unless it is sooner already. No peer can have confirmed more than this one has entered.
    pub(crate) fn end_in(&mut self, ticks: u32) {
        self.end = Some(self.end.unwrap_or(u32::MAX).min(self.ledger.reach(self.me) + ticks));
    }

    pub(crate) fn agree(&mut self, tick: u32) {
        self.agreed = tick.clamp(self.agreed, self.confirmed.tick());
    }

    pub(crate) fn is_under_way(&self) -> bool {
        self.confirmed.tick() >= tiltlab_sim::ready_ticks(self.content.stage.level().mode)
    }

    pub(crate) fn has_result(&self) -> bool {
        self.confirmed.outcome().is_some()
    }

    pub(crate) fn is_played_out(&self) -> bool {
        self.end.is_some_and(|end| self.confirmed.tick() >= end)
    }

    /// Whether the next tick can't be confirmed for want of this player's input.
    pub(crate) fn waits_for(&self, player: u8) -> bool {
        self.ledger.reach(player) <= self.confirmed.tick()
    }

    pub(crate) fn hash_at(&self, tick: u32) -> Option<StateHash> {
        self.hashes.get(tick as usize).copied()
    }

    pub(crate) fn latest_hashes(&self) -> Span<StateHash> {
        let first = self.hashes.len().saturating_sub(HASHES_SENT);
        Span { first: first as u32, values: self.hashes[first..].into() }
    }

    pub(crate) fn take_departures(&mut self) -> Vec<News> {
        let mut news = Vec::new();
        for (player, name) in self.ledger.players().zip(&self.names) {
            if let Some(tick) = self.left_at(player).filter(|_| !self.missed.contains(&player)) {
                self.missed.push(player);
                news.push(News::Withdrew(name.clone(), tick));
            }
        }
        news
    }

    pub(crate) fn into_record(self, ending: Ending, options: &Options) -> Record {
        Record {
            ending,
            left: self.ledger.players().map(|player| self.left_at(player)).collect(),
            names: self.names,
            me: self.me,
            replay: self.recorder.replay(),
            source: self.content.source,
            frame: self.confirmed.frame(),
            hashes: self.hashes,
            method: options.method,
            diagnostics: self.diagnostics,
        }
    }

    /// What to draw after the last update. Its events are those not given before.
    pub fn frame(&self) -> &Frame {
        &self.view.frame
    }

    /// The predicted tick.
    pub fn tick(&self) -> u32 {
        self.predicted.simulation.tick()
    }

    pub fn confirmed_tick(&self) -> u32 {
        self.confirmed.tick()
    }

    /// The last tick whose hash every peer has shown to be the same, and that hash.
    pub fn agreed(&self) -> (u32, StateHash) {
        (self.agreed, self.hashes[self.agreed as usize])
    }

    /// The first tick of the match that is played without this player.
    pub fn left_at(&self, player: u8) -> Option<u32> {
        self.ledger.left_at(player).filter(|&tick| self.end.is_none_or(|end| tick < end))
    }

    /// Tells this match from the others in the same lobby.
    pub fn round(&self) -> u64 {
        self.round
    }

    pub fn names(&self) -> &[Label] {
        &self.names
    }

    /// This peer's player.
    pub fn me(&self) -> u8 {
        self.me
    }

    pub fn content(&self) -> &Content {
        &self.content
    }

    pub fn diagnostics(&self) -> RollbackDiagnostics {
        self.diagnostics
    }

    /// Of the last confirmed tick.
    pub fn collision(&self) -> CollisionDiagnostics {
        self.confirmed.diagnostics()
    }
}

#[cfg(test)]
impl Match {
    /// The tick and hash of the predicted run's last snapshot.
    pub(crate) fn settled(&self) -> (u32, StateHash) {
        self.predicted.settled
    }

    /// Plays the next confirmed tick with the stick somewhere else, as a faulty machine might.
    pub(crate) fn plant_desync(&mut self) -> u32 {
        let tick = self.confirmed.tick();
        let mut inputs: Vec<_> =
            self.ledger.players().map(|player| self.ledger.get(player, tick).unwrap_or_default()).collect();
        inputs[0].x = if inputs[0].x > 0 { -127 } else { 127 };
        self.confirmed.step(&inputs);
        self.recorder.record(&inputs, &self.confirmed);
        self.hashes.push(self.confirmed.hash());
        tick + 1
    }
}

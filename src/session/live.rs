//! A run that is simulated as it is played, and can be wound back.
//!
//! After going back, the recorded inputs play again until someone tilts. The run then goes on from there, and
//! what came after is forgotten.

use std::sync::Arc;

use tiltlab_level::Source;
use tiltlab_sim::{Bot, CollisionDiagnostics, Frame, Input, Method, Recorder, Replay, Setup, Simulation};

use super::checks::{Checker, Checks};
use super::history::History;
use crate::loading::CurrentLevel;

/// Gives a replay, perhaps slowly.
pub type MakeReplay = Box<dyn FnOnce() -> Arc<Replay> + Send>;

pub struct Live {
    pub simulation: Simulation,
    pub checker: Checker,
    people: u8,
    bots: Vec<Bot>,
    history: History,
    /// `None` if the run is not recorded.
    source: Option<Arc<Source>>,
    recording: Option<Recording>,
    /// While a comparison has the run, the ticks that are really its own.
    lent: Option<u32>,
}

enum Recording {
    Going(Box<Recorder>),
    /// A recorder can't go back, so the replay will be made from the history.
    Rewritten,
}

impl Live {
    pub fn new(current: &CurrentLevel, people: u8, balls: u8, recorded: bool) -> Self {
        let simulation = Simulation::new(current.stage.clone(), Setup::for_level(current.level(), balls));
        let bots: Vec<_> =
            (people..balls).map(|player| Bot::new(current.level(), player, player.into())).collect();
        Self {
            history: History::new(&simulation, &bots),
            source: recorded.then(|| current.source.clone()),
            recording: recorded
                .then(|| Recording::Going(Box::new(Recorder::new(&simulation, &current.source)))),
            checker: Checker::default(),
            lent: None,
            simulation,
            people,
            bots,
        }
    }

    /// The ticks that can be gone back into.
    pub fn ticks(&self) -> u32 {
        self.lent.unwrap_or(self.history.ticks())
    }

    pub fn ticks_playable(&self) -> u32 {
        self.history.ticks()
    }

    pub fn step(&mut self, sticks: &[Input], method: Method, checks: Checks<bool>) -> CollisionDiagnostics {
        let tick = self.simulation.tick();
        let people = (0..self.people.into()).map(|person| sticks.get(person).copied().unwrap_or_default());
        if tick < self.history.ticks()
            && self.lent.is_none()
            && people.clone().any(|stick| stick != Input::default())
        {
            self.forget_the_rest();
        }
        // Bots are asked on a tick that has been played too, so that they are ready to go on from any.
        let fresh: Vec<_> =
            people.chain(self.bots.iter_mut().map(|bot| bot.input(&self.simulation))).collect();
        let inputs = self.history.inputs(tick).unwrap_or(&fresh);

        self.checker.before_step(checks, &mut self.simulation, inputs);
        self.simulation.set_method(method);
        self.simulation.step(inputs);
        let collision = self.simulation.diagnostics();
        if tick == self.history.ticks() {
            self.history.push(&fresh, &self.simulation, &self.bots);
            if let (Some(Recording::Going(recorder)), None) = (&mut self.recording, self.lent) {
                recorder.record(&fresh, &self.simulation);
            }
        }
        self.checker.after_step(checks, &mut self.simulation, &self.history);
        collision
    }

    /// Makes the present tick the run's last.
    pub fn forget_the_rest(&mut self) {
        self.history.truncate(self.simulation.tick());
        self.recording = self.source.as_ref().map(|_| Recording::Rewritten);
    }

    /// Whether there is a recording that has not been taken.
    pub fn is_recording(&self) -> bool {
        self.recording.is_some()
    }

    /// Goes to a tick that has been played, and gives the frames from the keyframe before it.
    pub fn frames_until(&mut self, tick: u32) -> Vec<Frame> {
        let first = self.history.keyframe(tick).tick;
        let frame_at = |tick| {
            self.seek(tick);
            self.simulation.frame()
        };
        (first..=tick).map(frame_at).collect()
    }

    /// Goes to a tick that has been played, or to the last.
    pub fn seek(&mut self, tick: u32) {
        let tick = tick.min(self.history.ticks());
        let keyframe = self.history.keyframe(tick);
        if !(keyframe.tick..=tick).contains(&self.simulation.tick()) {
            self.simulation.restore(&keyframe.snapshot);
            self.bots.clone_from(&keyframe.bots);
        }
        self.checker.interrupt();
        while self.simulation.tick() < tick {
            self.step(&[], Method::default(), Checks::default());
        }
    }

    /// Until [`Self::take_back`], these ticks can be played again and again, and nothing is recorded. Bots stand
    /// in for the people in any that they have not played yet.
    pub fn lend(&mut self, ticks: std::ops::Range<u32>) {
        self.lent = Some(self.history.ticks());
        self.history.add_keyframe(&self.simulation, &self.bots);
        self.seek(ticks.end);
        let level = self.simulation.stage().level().clone();
        let mut stand_ins: Vec<_> =
            (0..self.people).map(|player| Bot::new(&level, player, player.into())).collect();
        while self.simulation.tick() < ticks.end {
            let sticks: Vec<_> = stand_ins.iter_mut().map(|bot| bot.input(&self.simulation)).collect();
            self.step(&sticks, Method::default(), Checks::default());
        }
        self.seek(ticks.start);
        self.history.add_keyframe(&self.simulation, &self.bots);
    }

    /// Call it at a tick that is the run's own.
    pub fn take_back(&mut self) {
        if let Some(ticks) = self.lent.take() {
            self.history.truncate(ticks);
        }
    }

    /// Ends the recording. `None` if there is none, or it is empty.
    pub fn take_replay(&mut self) -> Option<MakeReplay> {
        match self.recording.take().filter(|_| self.ticks() > 0)? {
            Recording::Going(recorder) => Some(Box::new(move || recorder.replay().into())),
            Recording::Rewritten => {
                let (stage, setup, source) =
                    (self.simulation.stage().clone(), self.simulation.setup(), self.source.clone()?);
                let inputs = self.history.inputs_until(self.ticks()).to_vec();
                Some(Box::new(move || {
                    let mut simulation = Simulation::new(stage, setup);
                    let mut recorder = Recorder::new(&simulation, &source);
                    for inputs in inputs.chunks(setup.players.into()) {
                        simulation.step(inputs);
                        recorder.record(inputs, &simulation);
                    }
                    recorder.replay().into()
                }))
            }
        }
    }
}

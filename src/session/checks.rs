//! Checks of the simulation that run while it is played. They cost time, and change nothing.

use tiltlab_sim::{IndexKind, Input, Kernel, Method, Simulation, Snapshot, StateHash, TICK_HZ};

use super::history::History;

/// The plainest way to find contacts.
const REFERENCE: Method = Method { index: IndexKind::Brute, kernel: Kernel::Scalar };

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Checks<T> {
    /// Each tick is played by brute force too.
    pub collision: T,
    /// Each second is played again from a snapshot.
    pub determinism: T,
}

/// What one check has found in this run.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Findings {
    pub ticks_agreed: u64,
    pub first_failure: Option<u32>,
}

impl Findings {
    fn note(&mut self, agreed: bool, ticks: u32, tick: u32) {
        if agreed {
            self.ticks_agreed += u64::from(ticks);
        } else {
            self.first_failure.get_or_insert(tick);
        }
    }
}

#[derive(Default)]
pub struct Checker {
    pub findings: Checks<Findings>,
    /// What the coming step must give.
    expected: Option<StateHash>,
    /// Where the second that will be played again began.
    since: Option<(u32, Snapshot)>,
}

impl Checker {
    /// Call it when the simulation jumps to another tick.
    pub fn interrupt(&mut self) {
        self.since = None;
    }

    pub fn before_step(&mut self, wanted: Checks<bool>, simulation: &mut Simulation, inputs: &[Input]) {
        self.expected = wanted.collision.then(|| {
            let before = simulation.snapshot();
            simulation.set_method(REFERENCE);
            simulation.step(inputs);
            let hash = simulation.hash();
            simulation.restore(&before);
            hash
        });
    }

    pub fn after_step(&mut self, wanted: Checks<bool>, simulation: &mut Simulation, history: &History) {
        let tick = simulation.tick();
        if let Some(expected) = self.expected {
            self.findings.collision.note(expected == simulation.hash(), 1, tick);
        }
        if !wanted.determinism {
            self.since = None;
        } else if let Some((start, then)) = self.since.take_if(|(start, _)| tick >= *start + TICK_HZ) {
            let (hash, now) = (simulation.hash(), simulation.snapshot());
            simulation.restore(&then);
            (start..tick).filter_map(|tick| history.inputs(tick)).for_each(|inputs| simulation.step(inputs));
            self.findings.determinism.note(simulation.hash() == hash, tick - start, tick);
            simulation.restore(&now);
            self.since = Some((tick, now));
        } else {
            self.since.get_or_insert_with(|| (tick, simulation.snapshot()));
        }
    }
}

#[cfg(test)]
mod tests {
    use tiltlab_sim::{READY_TICKS, Setup};

    use super::*;

    #[test]
    fn a_step_that_differs_from_its_double_is_reported() {
        let mut simulation =
            Simulation::new(crate::session::tests::floor().stage, Setup { players: 1, respawn: true });
        let (mut history, mut checker) = (History::new(&simulation, &[]), Checker::default());
        let (wanted, fault) = (Checks { collision: true, determinism: true }, READY_TICKS + 10);
        for tick in 1..=3 * TICK_HZ {
            let inputs = [Input::from_stick(0.0, 0.3)];
            checker.before_step(wanted, &mut simulation, &inputs);
            simulation.step(&if tick == fault { [Input::from_stick(1.0, 0.0)] } else { inputs });
            history.push(&inputs, &simulation, &[]);
            checker.after_step(wanted, &mut simulation, &history);
        }
        let Checks { collision, determinism } = checker.findings;
        assert_eq!(collision, Findings { ticks_agreed: 179, first_failure: Some(fault) });
        assert_eq!(determinism, Findings { ticks_agreed: 60, first_failure: Some(121) });
    }
}

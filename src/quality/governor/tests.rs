//! The governor on made-up machines.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use strum::VariantArray;

use super::*;

const SIXTY: f32 = 1.0 / 60.0;

struct Machine {
    /// A frame's work with no step taken, in milliseconds.
    work: f32,
    /// What each step divides that by.
    gains: BTreeMap<Step, f32>,
    /// The display's period under vsync.
    vsync: Option<f32>,
    reports_work: bool,
    target: f32,
    dice: Pcg32,
    governor: Governor,
}

impl Machine {
    fn new(seed: u64, work: f32, gains: &[(Step, f32)]) -> Self {
        Self {
            work,
            gains: gains.iter().copied().collect(),
            vsync: Some(SIXTY),
            reports_work: true,
            target: SIXTY,
            dice: Pcg32::seed_from_u64(seed),
            governor: Governor::default(),
        }
    }

    fn steady_work(&self) -> f32 {
        self.work
            / 1e3
            / self.governor.taken().iter().filter_map(|step| self.gains.get(step)).product::<f32>()
    }

    /// Frames vary by a tenth, one in 200 is a hitch, and so is the one after each change. Returns the changes.
    fn run(&mut self, mut seconds: f32) -> usize {
        let (mut changes, mut changed) = (0, false);
        while seconds > 0.0 {
            let hitch = if changed || self.dice.random_ratio(1, 200) {
                self.dice.random_range(0.03..0.4)
            } else {
                0.0
            };
            let work = self.steady_work() * self.dice.random_range(0.9..1.1) + hitch;
            let interval = self.vsync.map_or(work, |period| (work / period).ceil() * period);
            let before = self.governor.taken().clone();
            let frame = Timing { interval, work: self.reports_work.then_some(work) };
            self.governor.observe(frame, self.target, || Step::VARIANTS.iter().copied().collect());
            changed = *self.governor.taken() != before;
            changes += usize::from(changed);
            seconds -= interval;
        }
        changes
    }

    fn taken(&self) -> Vec<Step> {
        self.governor.taken().iter().copied().collect()
    }
}

const USUAL: [(Step, f32); 4] =
    [(Step::Shadows, 1.3), (Step::Shading, 2.0), (Step::Scale80, 1.4), (Step::Scale67, 1.3)];

#[test]
fn hitches_alone_take_no_step() {
    for seed in 0..10 {
        assert_eq!(Machine::new(seed, 13.0, &USUAL).run(300.0), 0);
    }
}

#[test]
fn it_takes_the_steps_that_help_and_stops_at_the_target() {
    for seed in 0..10 {
        let mut machine = Machine::new(seed, 50.0, &USUAL);
        machine.run(25.0);
        assert_eq!(machine.taken(), [Step::Shadows, Step::Shading, Step::Scale80]);
        assert_eq!(machine.governor.mood, Mood::OnTarget);
    }
}

#[test]
fn where_nothing_helps_it_keeps_the_looks_and_stops_trying() {
    for seed in 0..10 {
        let mut machine = Machine { vsync: None, ..Machine::new(seed, 25.0, &[]) };
        machine.run(40.0);
        assert_eq!((machine.run(300.0), machine.governor.mood), (0, Mood::OutOfSteps));
        assert!(
            machine.taken().iter().all(|step| matches!(step, Step::Effects | Step::Lod)),
            "{:?}",
            machine.taken()
        );
    }
}

#[test]
fn it_finds_the_room_that_vsync_hides() {
    for reports_work in [true, false] {
        let mut machine =
            Machine { reports_work, ..Machine::new(1, 34.0, &[(Step::Shadows, 1.2), (Step::Shading, 2.0)]) };
        machine.run(10.0);
        assert!(machine.taken().contains(&Step::Shading));
        machine.work = 8.0;
        machine.run(60.0);
        assert_eq!(machine.taken(), []);
    }
}

#[test]
fn a_slow_display_is_not_a_slow_machine() {
    // The first knows the display's rate, and the second has only the work to go by.
    for (work, target) in [(25.0, 2.0 * SIXTY), (5.0, SIXTY)] {
        let mut machine = Machine { vsync: Some(2.0 * SIXTY), target, ..Machine::new(1, work, &USUAL) };
        assert_eq!(machine.run(120.0), 0);
    }
}

#[test]
fn a_lap_with_a_heavy_half_does_not_flicker() {
    let mut machine = Machine::new(1, 0.0, &USUAL);
    let mut lap = || {
        let halves = [8.0, 19.0].map(|work| {
            machine.work = work;
            machine.run(15.0)
        });
        halves.iter().sum::<usize>()
    };
    assert!((0..3).map(|_| lap()).sum::<usize>() <= 3);
    assert_eq!((0..20).map(|_| lap()).sum::<usize>(), 0);
}

#[test]
fn a_gain_that_the_scene_hid_is_found_on_taking_the_step_back() {
    let mut machine = Machine { vsync: None, ..Machine::new(1, 30.0, &[(Step::Shadows, 1.5)]) };
    while machine.taken().is_empty() {
        machine.run(0.001);
    }
    machine.work *= 1.5;
    machine.run(4.0);
    assert!(
        machine.governor.decisions.iter().any(|decision| matches!(decision.action, Action::TakenBack(_)))
    );
    assert!(machine.taken().contains(&Step::Shadows));
}

#[test]
fn a_new_level_gets_its_far_plane_afresh() {
    let mut machine = Machine::new(1, 28.0, &[(Step::FarPlane, 2.0)]);
    machine.run(20.0);
    assert_eq!(machine.taken(), [Step::FarPlane]);
    machine.work = 12.0;
    machine.governor.change_scene();
    assert_eq!((machine.run(60.0), machine.taken()), (0, vec![]));
}

#[test]
fn any_machine_comes_to_rest_and_on_target_if_it_can_be() {
    for seed in 0..60 {
        let mut dice = Pcg32::seed_from_u64(seed);
        let mut gain = |&step| (step, if dice.random() { 1.0 } else { dice.random_range(1.2..2.2) });
        let gains: Vec<_> = Step::VARIANTS.iter().map(&mut gain).collect();
        let mut machine = Machine::new(seed, dice.random_range(5.0..150.0), &gains);
        // With neither vsync nor the GPU's times, the intervals show the work.
        (machine.vsync, machine.reports_work) =
            if dice.random() { (Some(SIXTY), true) } else { (None, dice.random()) };
        machine.run(150.0);
        assert!(machine.run(300.0) <= 2, "seed {seed}: {:?}", machine.governor.decisions);
        let best = machine.work / 1e3 / gains.iter().map(|(_, gain)| gain).product::<f32>();
        assert!(
            machine.steady_work() < 1.15 * best.max(SIXTY),
            "seed {seed}: {:?}",
            machine.governor.decisions
        );
    }
}

//! The parts of a frame, and which scopes count towards each.

use std::time::Duration;

use bevy::camera::visibility::VisibilitySystems;
use bevy::ecs::schedule::{InternedScheduleLabel, InternedSystemSet, ScheduleLabel};
use bevy::light::SimulationLightSystems;
use bevy::prelude::*;
use bevy_egui::egui::Color32;

use crate::{FrameRecord, Kind, ScopeName};

/// Parts run on several threads and on the GPU, so their sum can exceed the frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// One from [`FrameLog::add_part`](crate::FrameLog::add_part).
    App(usize),
    /// The systems in Bevy's `VisibilitySystems` and `CheckLightVisibility`, and their commands.
    Culling,
    /// The rest of the main schedule.
    Other,
    /// Extraction and the render schedule, less waiting for the GPU and the display.
    RenderCpu,
    Gpu,
}

const BUILT_IN: [(Part, &str, Color32); 4] = [
    (Part::Culling, "culling", Color32::from_rgb(240, 110, 170)),
    (Part::Other, "other systems", Color32::from_rgb(140, 148, 170)),
    (Part::RenderCpu, "render CPU", Color32::from_rgb(86, 156, 240)),
    (Part::Gpu, "GPU", Color32::from_rgb(160, 124, 245)),
];

impl Part {
    pub(crate) fn slot(self) -> usize {
        match self {
            Self::Culling => 0,
            Self::Other => 1,
            Self::RenderCpu => 2,
            Self::Gpu => 3,
            Self::App(index) => BUILT_IN.len() + index,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Rule {
    Counts(Part),
    /// Its self time is in the render schedule, but is not work.
    Waits,
}

pub(crate) struct Parts {
    added: Vec<(&'static str, Color32)>,
    /// By [`ScopeName::index`].
    rules: Vec<Option<Rule>>,
    /// A set's systems are not known until its schedule has run.
    unresolved: Vec<(Part, InternedScheduleLabel, InternedSystemSet)>,
}

impl Default for Parts {
    fn default() -> Self {
        let mut parts = Self { added: Vec::new(), rules: Vec::new(), unresolved: Vec::new() };
        for (kind, text, rule) in [
            (Kind::Schedule, "Main", Rule::Counts(Part::Other)),
            (Kind::Span, "entity_sync", Rule::Counts(Part::RenderCpu)),
            (Kind::Schedule, "ExtractSchedule", Rule::Counts(Part::RenderCpu)),
            (Kind::Schedule, "Render", Rule::Counts(Part::RenderCpu)),
            (Kind::System, "bevy_render::view::window::prepare_windows", Rule::Waits),
            // All that it does itself is one more submission, where some drivers wait for those before.
            (Kind::System, "bevy_render::renderer::render_system", Rule::Waits),
            (Kind::Span, "present_frames", Rule::Waits),
        ] {
            parts.set_rule(ScopeName::new(kind, text), rule);
        }
        use VisibilitySystems::*;
        for set in [
            CalculateBounds,
            UpdateFrusta,
            VisibilityPropagate,
            CheckVisibility,
            MarkNewlyHiddenEntitiesInvisible,
        ] {
            parts.count_set(Part::Culling, PostUpdate, set);
        }
        parts.count_set(Part::Culling, PostUpdate, SimulationLightSystems::CheckLightVisibility);
        parts
    }
}

impl Parts {
    pub fn add(&mut self, name: &'static str, color: Color32) -> Part {
        self.added.push((name, color));
        Part::App(self.added.len() - 1)
    }

    pub fn all(&self) -> impl Iterator<Item = (Part, &'static str, Color32)> {
        let added = self.added.iter().enumerate();
        added.map(|(index, &(name, color))| (Part::App(index), name, color)).chain(BUILT_IN)
    }

    pub fn count_set(&mut self, part: Part, schedule: impl ScheduleLabel, set: impl SystemSet) {
        self.unresolved.push((part, schedule.intern(), set.intern()));
    }

    fn rule(&self, name: ScopeName) -> Option<Rule> {
        *self.rules.get(name.index())?
    }

    fn set_rule(&mut self, name: ScopeName, rule: Rule) {
        self.rules.resize(self.rules.len().max(name.index() + 1), None);
        self.rules[name.index()] = Some(rule);
    }

    pub fn resolve_sets(&mut self, schedules: &Schedules) {
        for (part, label, set) in std::mem::take(&mut self.unresolved) {
            let Some((schedule, Ok(systems))) = schedules.get(label).map(|found| (found, found.systems()))
            else {
                self.unresolved.push((part, label, set));
                continue;
            };
            let Ok(members) = schedule.graph().systems_in_set(set) else { continue };
            for (_, system) in systems.filter(|(key, _)| members.contains(key)) {
                for kind in [Kind::System, Kind::Commands] {
                    self.set_rule(ScopeName::new(kind, &system.name().to_string()), Rule::Counts(part));
                }
            }
        }
    }

    /// Adds a frame's scopes to its parts. `charged` is what the app has claimed of the main schedule.
    pub fn divide(&self, frame: &mut FrameRecord, charged: Duration) {
        let [mut main, mut render, mut waiting] = [Duration::ZERO; 3];
        let mut claimed = charged + frame.idle;
        for scope in frame.scopes.clone().iter() {
            match self.rule(scope.name) {
                None => {}
                Some(Rule::Waits) => waiting += scope.own(),
                Some(Rule::Counts(Part::Other)) => main += scope.total(),
                Some(Rule::Counts(Part::RenderCpu)) => render += scope.total(),
                Some(Rule::Counts(part)) => {
                    frame.add(part, scope.total());
                    claimed += scope.total();
                }
            }
        }
        frame.add(Part::Other, main.saturating_sub(claimed));
        frame.add(Part::RenderCpu, render.saturating_sub(waiting));
    }

    /// A name for a table, which says when its self time is not work.
    pub fn label(&self, name: ScopeName) -> String {
        match name.kind() {
            Kind::Schedule => format!("{name} (schedule)"),
            _ if self.waits(name) => format!("{name} (waits for the GPU)"),
            _ => name.to_string(),
        }
    }

    pub fn waits(&self, name: ScopeName) -> bool {
        self.rule(name) == Some(Rule::Waits)
    }
}

//! Confetti, debris and scenery that scatters. They react to the run, and nothing of them goes back into it.

mod bits;
mod bursts;
mod ground;
mod panel;
mod physics;
mod picture;
mod scatter;
mod spectacle;
#[cfg(test)]
mod tests;

use bevy::prelude::*;
use bevy_egui::egui::Color32;
use tiltlab_profiler::FrameLog;
use tiltlab_sim::TICK_HZ;

use crate::fixed_logic::Shown;
use crate::loading::CurrentLevel;
use crate::quality::{self, Quality};
use crate::schedule::FrameSystems;
use crate::session::{self, Happened, Jumped, Session};
pub use bursts::impact_strength;
use spectacle::{Moment, Spectacle};

/// The name of its part in the profiler's frames.
pub const PART: &str = "effects";

pub fn plugin(app: &mut App) {
    let mut log = app.world_mut().resource_mut::<FrameLog>();
    let part = log.add_part(PART, Color32::from_rgb(70, 220, 220));
    log.count_set(part, Update, EffectsSystems);
    app.init_resource::<Effects>().add_message::<Clatter>().add_plugins(panel::plugin);
    app.add_systems(Startup, picture::spawn).add_systems(
        Update,
        (follow_run, picture::draw.run_if(resource_changed::<Effects>))
            .chain()
            .in_set(EffectsSystems)
            .in_set(FrameSystems::Present),
    );
}

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
struct EffectsSystems;

/// Scenery has been knocked flying.
#[derive(Message, Clone, Copy)]
pub struct Clatter {
    /// The nearest.
    pub player: u8,
    /// In units/s.
    pub speed: f32,
}

/// The effects of the run with this number. It counts as changed only when there is something new to draw.
#[derive(Resource, Default)]
struct Effects(Option<(u64, Spectacle)>);

impl Effects {
    fn of(&mut self, session: &Session, current: &CurrentLevel) -> &mut Spectacle {
        self.0.take_if(|(run, _)| *run != session.number());
        &mut self.0.get_or_insert_with(|| (session.number(), Spectacle::new(current.stage.clone()))).1
    }
}

fn follow_run(
    If(session): If<Res<Session>>,
    If(current): If<Res<CurrentLevel>>,
    shown: Res<Shown>,
    quality: Res<Quality>,
    mut happened: MessageReader<Happened>,
    mut jumped: MessageReader<Jumped>,
    mut clatter: MessageWriter<Clatter>,
    mut effects: ResMut<Effects>,
) {
    let mut events: Vec<_> = happened.read().map(|happened| happened.0).collect();
    if jumped.read().count() > 0 {
        effects.0 = None;
        events.clear();
    }
    let spectacle = effects.bypass_change_detection().of(&session, &current);
    let moment = Moment { frame: &shown.frame, seconds: shown.seconds, viewed: session.viewed() };
    let changed = spectacle.advance(&moment, &events, quality.effects_budget as usize);
    clatter.write_batch(spectacle.clatter.take());
    if changed {
        effects.set_changed();
    }
}

/// As [`session::skip`], but leaves the effects as they would be if each tick had been drawn.
pub fn skip(world: &mut World, ticks: u32) {
    // It may be called before the first frame.
    world.run_system_cached(quality::resolve).expect("the renderer is there");
    let budget = world.resource::<Quality>().effects_budget as usize;
    world.resource_scope(|world, mut effects: Mut<Effects>| {
        for _ in 0..ticks {
            let before = world.resource::<Session>().latest().frame.tick;
            session::skip(world, 1);
            let session = world.resource::<Session>();
            let frame = &session.latest().frame;
            if frame.tick == before {
                break;
            }
            let moment =
                Moment { frame, seconds: frame.tick as f32 / TICK_HZ as f32, viewed: session.viewed() };
            effects.of(session, world.resource()).advance(&moment, &frame.events, budget);
        }
    });
}

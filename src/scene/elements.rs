//! Places the figures of pickups, bumpers, switches and teleporters, and brings those and the goals' to life.

use bevy::prelude::*;
use tiltlab_level::{Bumper, Level, Pad, PickupKind};
use tiltlab_render::material_batching::Moves;
use tiltlab_sim::Event;

use super::figures::Figures;
use super::{Frames, visible_if};
use crate::fixed_logic::Shown;
use crate::schedule::FrameSystems;
use crate::session::{Happened, Jumped, Session};

/// How long a pickup takes to vanish and a bumper to spring back, in seconds.
const REACTION: f32 = 0.25;

/// A pickup of this many bananas is drawn as a bunch.
pub const BUNCH: u32 = 5;

pub fn plugin(app: &mut App) {
    app.add_systems(
        Update,
        (
            forget_touches.run_if(resource_added::<Session>.or_eager(on_message::<Jumped>)),
            note_touches,
            animate,
        )
            .chain()
            .run_if(resource_exists::<Session>)
            .in_set(FrameSystems::Present),
    );
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Pickup(u32),
    Bumper(u32),
    /// Shown while the switch is in this state.
    Switch(usize, bool),
    /// Shown while the goals are open.
    GoalBeam,
    /// Turns at this many radians a second.
    Spinning(f32),
    /// In the wind.
    Swaying,
}

impl Role {
    pub fn give(self, mut figure: EntityWorldMut) {
        let rest = *figure.get().expect("it has been placed");
        figure.insert(Element { role: self, rest, touched: None });
    }
}

#[derive(Component)]
#[require(Moves)]
struct Element {
    role: Role,
    rest: Transform,
    /// When a ball last touched it, by [`Shown::seconds`].
    touched: Option<f32>,
}

pub(super) fn spawn(level: &Level, figures: &Figures, frames: &mut Frames) {
    let column = |radius, height| Vec3::new(radius, height, radius);

    for (index, pickup) in (0..).zip(&level.pickups) {
        let mesh = match pickup.kind {
            PickupKind::Bananas(..BUNCH) => &figures.banana,
            PickupKind::Bananas(_) => &figures.bunch,
            PickupKind::Grow => &figures.grow,
            PickupKind::Shrink => &figures.shrink,
            PickupKind::Clock(_) => &figures.clock,
        };
        Role::Pickup(index).give(frames.place(
            pickup.place,
            Vec3::splat(pickup.radius),
            figures.painted(mesh),
        ));
    }
    for (index, &Bumper { place, radius, height }) in (0..).zip(&level.bumpers) {
        Role::Bumper(index).give(frames.place(
            place,
            column(radius, height),
            figures.painted(&figures.bumper),
        ));
    }
    for (index, switch) in level.switches.iter().enumerate().filter(|(_, switch)| switch.visible) {
        let Pad { place, radius, height } = switch.pad;
        for (mesh, on) in figures.switch.iter().zip([false, true]) {
            Role::Switch(index, on).give(frames.place(place, column(radius, height), figures.glowing(mesh)));
        }
    }
    for &Pad { place, radius, height } in level.teleporters.iter().map(|teleporter| &teleporter.pad) {
        Role::Spinning(-3.0).give(frames.place(
            place,
            column(radius, height),
            figures.glowing(&figures.teleporter),
        ));
    }
}

fn forget_touches(mut elements: Query<&mut Element>) {
    elements.iter_mut().for_each(|mut element| element.touched = None);
}

fn note_touches(mut happened: MessageReader<Happened>, shown: Res<Shown>, mut elements: Query<&mut Element>) {
    for Happened(event) in happened.read() {
        let role = match *event {
            Event::Pickup { pickup, .. } => Role::Pickup(pickup),
            Event::Bumper { bumper, .. } => Role::Bumper(bumper),
            _ => continue,
        };
        if let Some(mut element) = elements.iter_mut().find(|element| element.role == role) {
            element.touched = Some(shown.seconds);
        }
    }
}

fn animate(shown: Res<Shown>, mut elements: Query<(&Element, &mut Transform, &mut Visibility)>) {
    let frame = &shown.frame;
    for (element, mut transform, mut visibility) in &mut elements {
        // From 0 at a touch to 1 when the reaction is over.
        let since =
            element.touched.map_or(1.0, |touched| ((shown.seconds - touched) / REACTION).clamp(0.0, 1.0));
        let mut posed = element.rest;
        let visible = match element.role {
            Role::Pickup(index) => {
                let taken = frame.pickups_taken.get(index as usize) == Some(&true);
                posed.rotate_y(2.5 * shown.seconds + 0.7 * index as f32);
                if taken {
                    posed.translation.y += 4.0 * since * posed.scale.y;
                    posed.scale *= (1.0 - since * since).max(0.01);
                }
                !taken || since < 1.0
            }
            Role::Bumper(_) => {
                let swell = 0.3 * (1.0 - since);
                posed.scale *= Vec3::new(1.0 + swell, 1.0 - 0.5 * swell, 1.0 + swell);
                true
            }
            Role::Switch(index, on) => frame.switches_on.get(index) == Some(&on),
            Role::GoalBeam => frame.bananas_needed == 0,
            Role::Spinning(rate) => {
                posed.rotate_y(rate * shown.seconds);
                true
            }
            Role::Swaying => {
                posed.rotate_y(0.5 * shown.seconds.sin() + 0.12 * (4.3 * shown.seconds).sin());
                true
            }
        };
        visibility.set_if_neq(visible_if(visible));
        if visible {
            transform.set_if_neq(posed);
        }
    }
}

//! The Simulation panel: holding, stepping and scrubbing the run, and checking it as it goes.

use bevy::prelude::*;
use bevy_egui::egui::{self, Ui};
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};
use tiltlab_profiler::{Comparison, DebugWindow, FrameLog, Revisit, Spikes, widgets};
use tiltlab_sim::TICK_HZ;

use super::Capture;
use crate::schedule::FrameSystems;
use crate::session::{self, Findings, Script, Session};

const TAB: &str = "Simulation";

const SLOWDOWNS: [u32; 4] = [1, 2, 4, 10];

pub fn plugin(app: &mut App) {
    DebugWindow::add_panel(app, TAB, controls);
    DebugWindow::add_panel(app, TAB, checks);
    let unexplained = not(DebugWindow::is_open)
        .and_then(any_with_component::<Window>)
        .and_then(not(resource_exists::<Capture>));
    app.add_systems(EguiPrimaryContextPass, reminder.run_if(unexplained));
    let is_own =
        |session: Option<Res<Session>>| session.is_some_and(|session| !session.script.is_networked());
    let can_travel = on_message::<Revisit>.and_then(is_own).and_then(Comparison::is_idle);
    app.add_systems(Update, revisit.run_if(can_travel).in_set(FrameSystems::Load));
}

fn revisit(mut commands: Commands, mut revisits: MessageReader<Revisit>, mut window: ResMut<DebugWindow>) {
    if let Some(Revisit(moment)) = revisits.read().last() {
        go_to(&mut commands, moment.tick);
        window.go_to(TAB);
    }
}

fn go_to(commands: &mut Commands, tick: u32) {
    commands.queue(move |world: &mut World| {
        session::seek(world, tick);
        world.resource_scope(|world, mut spikes: Mut<Spikes>| spikes.overlook(world.resource::<FrameLog>()));
    });
}

/// With the window closed, a held game would look hung.
fn reminder(mut contexts: EguiContexts, session: If<Res<Session>>) -> Result {
    if session.held || session.slowdown > 1 {
        let text = format!("{} by the DebugWindow (F3)", if session.held { "Paused" } else { "Slowed" });
        let area = egui::Area::new("reminder".into())
            .anchor(egui::Align2::RIGHT_TOP, [-6.0, 6.0])
            .interactable(false);
        let frame = egui::Frame::new().fill(widgets::BACKGROUND).inner_margin(6);
        let label = egui::Label::new(egui::RichText::new(text).color(widgets::WARNING)).extend();
        area.show(contexts.ctx_mut()?, |ui| frame.show(ui, |ui| ui.add(label)));
    }
    Ok(())
}

fn controls(InMut(ui): InMut<Ui>, mut commands: Commands, session: Option<ResMut<Session>>) {
    let Some(mut session) = session else { return widgets::hint(ui, "There is no run yet.") };
    if session.script.is_networked() {
        return widgets::hint(ui, "A networked match can't be held or wound back. Its replay can.");
    }
    let (tick, ticks) = (session.latest().frame.tick, session.latest().ticks);
    let mut wanted = tick;
    ui.horizontal(|ui| {
        let stopped = session.held || session.paused;
        if widgets::main_button(ui, if stopped { "Play" } else { "Pause" }).clicked() {
            (session.held, session.paused) = (!stopped, false);
        }
        wanted -= u32::from(ui.add_enabled(tick > 0, egui::Button::new("Back a tick")).clicked());
        if ui.button("Step a tick").clicked() {
            session.step_once();
        }
    });
    ui.horizontal(|ui| {
        ui.weak("Speed");
        for slowdown in SLOWDOWNS {
            let label = if slowdown == 1 { "full".into() } else { format!("1/{slowdown}") };
            ui.selectable_value(&mut session.slowdown, slowdown, label);
        }
    });

    widgets::heading(ui, "The run so far");
    ui.scope(|ui| {
        ui.spacing_mut().slider_width = ui.available_width();
        ui.add(
            egui::Slider::new(&mut wanted, 0..=ticks.max(tick))
                .show_value(false)
                .trailing_fill(true)
                .smart_aim(false),
        );
    });
    if wanted != tick {
        go_to(&mut commands, wanted);
    }
    let seconds = tick as f32 / TICK_HZ as f32;
    widgets::facts(
        ui,
        "run",
        [
            ("tick", format!("{tick} of {ticks} ({seconds:.2} s)")),
            ("state hash", session.hash().map_or("unavailable".into(), |hash| hash.to_string())),
            ("tick time", widgets::time(session.latest().cost)),
        ],
    );
    if !session.is_keeping_up() {
        ui.colored_label(widgets::WARNING, "Ticks are too slow for 60 Hz: the game is in slow motion");
    }
    widgets::hint(
        ui,
        match session.script.people() > 0 && tick < ticks {
            true => "Play repeats what you did. Tilt to take over, and the rest is forgotten.",
            false => "Drag the slider to go back.",
        },
    );
}

fn checks(InMut(ui): InMut<Ui>, session: Option<ResMut<Session>>) {
    widgets::heading(ui, "Live checks");
    let Some(mut session) = session else { return };
    if matches!(session.script, Script::Replay(_)) {
        return widgets::hint(
            ui,
            "A replay is checked against its stored hashes. If they differ, the hash above is unavailable.",
        );
    }
    if session.script.is_networked() {
        return widgets::hint(ui, "Peers check each other's hashes: see the Network tab.");
    }
    let found = session.latest().findings;
    check(ui, &mut session.checks.collision, "Collision: play each tick by brute force too", found.collision);
    check(
        ui,
        &mut session.checks.determinism,
        "Determinism: play each second again from a snapshot",
        found.determinism,
    );
}

fn check(ui: &mut Ui, wanted: &mut bool, label: &str, found: Findings) {
    ui.checkbox(wanted, label);
    match found {
        Findings { first_failure: Some(tick), .. } => {
            widgets::verdict(ui, false, format_args!("The state differed at tick {tick}"))
        }
        Findings { ticks_agreed: 0, .. } => {}
        Findings { ticks_agreed, .. } => widgets::verdict(
            ui,
            true,
            format_args!("{} ticks gave the same hash", widgets::count(ticks_agreed)),
        ),
    }
}

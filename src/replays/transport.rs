//! The viewer's bar: the place in the replay, the speed, and a prompt for each control. All can be clicked.

use bevy::prelude::*;
use bevy_egui::EguiContexts;
use bevy_egui::egui::{self, Align2};

use super::prompt_bar::{self, Control, GROOVE};
use super::viewer::{self, CAMERA, FOLLOW, Order, STEP_BACK, STEP_ON, Viewer};
use crate::input::{Action, Button, Device, Prompts};
use crate::messages::t;
use crate::session::Session;
use crate::ui::paint::{Brush, WHITE, YELLOW};
use crate::ui::words;
use crate::views::Director;

/// It fits between the speedometer and the minimap, and lies above the level's title.
const SIZE: [f32; 2] = [840.0, 88.0];
const LIFT: f32 = 48.0;

pub fn show(
    mut commands: Commands,
    mut contexts: EguiContexts,
    session: Res<Session>,
    viewer: Res<Viewer>,
    director: Res<Director>,
    prompts: Res<Prompts>,
) -> Result {
    let screen = Brush::new(contexts.ctx_mut()?);
    let quits = viewer.browser.is_none() && !session.has_run_set_aside();
    let controls = controls(&session, &prompts, director.free, quits);
    if let Some(order) =
        prompt_bar::show(&screen, LIFT, SIZE, controls, |ui, bar| timeline(ui, bar, &session))
    {
        commands.queue(move |world: &mut World| viewer::obey(world, order));
    }
    if director.free {
        let help = match prompts.device {
            Device::Keyboard => t!("viewer.fly_keys"),
            Device::Gamepad => t!("viewer.fly_sticks"),
        };
        screen.note(Align2::CENTER_BOTTOM, [0.0, -6.0 - LIFT - SIZE[1]], WHITE, &help);
    }
    Ok(())
}

fn is_stopped(session: &Session) -> bool {
    session.paused || session.held || viewer::is_at_end(session)
}

fn timeline(ui: &egui::Ui, bar: &Brush, session: &Session) -> Option<Order> {
    let (tick, ticks) = (session.latest().frame.tick, session.latest().ticks.max(1));
    let icon = bar.rect(Align2::LEFT_TOP, [22.0, 17.0], [20.0, 22.0]);
    if is_stopped(session) {
        let corners = vec![icon.left_top(), icon.right_center(), icon.left_bottom()];
        bar.painter.add(egui::Shape::convex_polygon(corners, YELLOW, egui::Stroke::NONE));
    } else {
        for x in [22.0, 35.0] {
            bar.painter.rect_filled(bar.rect(Align2::LEFT_TOP, [x, 17.0], [7.0, 22.0]), 0.0, YELLOW);
        }
    }
    let speed =
        if session.speed < 1.0 { format!("1/{}", 1.0 / session.speed) } else { session.speed.to_string() };
    bar.letters(Align2::LEFT_TOP, [58.0, 16.0], 22.0, WHITE, &format!("{speed}x"));
    let place = format!("{} / {}", words::time(tick), words::time(ticks));
    bar.letters(Align2::RIGHT_TOP, [-22.0, 17.0], 20.0, WHITE, &place);

    let groove = bar.rect(Align2::LEFT_TOP, [130.0, 24.0], [SIZE[0] - 350.0, 8.0]);
    let knob = groove.lerp_inside([tick as f32 / ticks as f32, 0.5]);
    bar.panel(groove, GROOVE);
    bar.panel(groove.with_max_x(knob.x), YELLOW);
    bar.painter.circle_filled(knob, 10.0 * bar.scale, WHITE);

    let reach = 14.0 * bar.scale;
    let grab = ui.interact(groove.expand(reach), "groove".into(), egui::Sense::CLICK | egui::Sense::DRAG);
    let wanted = grab.interact_pointer_pos().map(|at| (at.x - groove.left()) / groove.width());
    let wanted = wanted.map(|share| (share.clamp(0.0, 1.0) * ticks as f32).round() as u32);
    let toggled = ui.interact(icon.expand(reach), "play".into(), egui::Sense::CLICK).clicked();
    wanted.filter(|&wanted| wanted != tick).map(Order::GoTo).or(toggled.then_some(Order::PlayOrPause))
}

fn controls(session: &Session, prompts: &Prompts, is_free: bool, quits: bool) -> Vec<Control<Order>> {
    let of = |action, order| (prompts.of(action), order);
    let own = |buttons: [Button; 2], order| match buttons[usize::from(prompts.device == Device::Gamepad)] {
        Button::Key(KeyCode::Comma) => ("<".into(), order),
        Button::Key(KeyCode::Period) => (">".into(), order),
        button => (button.name(), order),
    };
    let play = if is_stopped(session) { t!("viewer.play") } else { t!("viewer.pause") };
    let camera = if is_free { t!("viewer.chase_camera") } else { t!("viewer.free_camera") };
    let mut controls = vec![
        (vec![of(Action::Confirm, Order::PlayOrPause)], play),
        (vec![of(Action::Left, Order::Skip(-1)), of(Action::Right, Order::Skip(1))], t!("viewer.skip")),
        (vec![of(Action::Down, Order::Slower), of(Action::Up, Order::Faster)], t!("viewer.speed")),
        (vec![own(STEP_BACK, Order::Step(-1)), own(STEP_ON, Order::Step(1))], t!("viewer.step")),
        (vec![own(CAMERA, Order::Camera)], camera),
    ];
    if viewer::can_follow_another(session) {
        controls.push((vec![own(FOLLOW, Order::Follow)], t!("viewer.follow", number = session.followed + 1)));
    }
    controls.push((
        vec![of(Action::Back, Order::Back)],
        if quits { t!("viewer.quit") } else { t!("viewer.back") },
    ));
    controls
}

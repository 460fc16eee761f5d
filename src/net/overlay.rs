//! Over a match: who is in it, and a menu that doesn't stop it.

use bevy::prelude::*;
use bevy_egui::egui::{Align2, Color32};
use tiltlab_net::{PREDICTION_WINDOW, Peer};
use tiltlab_sim::{Outcome, PlayerFrame};

use crate::input::{Action, Actions};
use crate::scene::PLAYER_COLORS;
use crate::session::Session;
use crate::ui::list::{List, Row};
use crate::ui::paint::{Brush, WHITE, YELLOW};
use crate::ui::seconds;

#[derive(Clone, Copy)]
enum Choice {
    Resume,
    End,
    Leave,
}

pub fn show(
    commands: &mut Commands,
    screen: &Brush,
    list: &mut List,
    actions: &mut Actions,
    peer: &mut Peer,
    session: &mut Session,
) {
    let Some(playing) = peer.playing() else { return };
    for ((index, name), player) in (0..).zip(playing.names()).zip(&playing.frame().players) {
        let line = format!("{name}   {}", outcome(player, playing.left_at(index)));
        screen.outlined(
            Align2::LEFT_TOP,
            [22.0, 118.0 + 26.0 * f32::from(index)],
            20.0,
            player_color(index.into()),
            &line,
        );
    }
    if playing.tick() >= playing.confirmed_tick() + PREDICTION_WINDOW {
        screen.note(Align2::CENTER_CENTER, [0.0, -60.0], YELLOW, "Waiting for the others…");
    }

    if actions.take(Action::Pause) || session.paused && actions.take(Action::Back) {
        (session.paused, *list) = (!session.paused, default());
        actions.clear();
    }
    if !session.paused {
        return;
    }
    screen.outlined(Align2::CENTER_TOP, [0.0, 150.0], 48.0, WHITE, "The match goes on");
    let end = peer.is_host().then(|| Row::new("End the match", Choice::End));
    let rows = [Some(Row::new("Resume", Choice::Resume)), end, Some(Row::new("Leave", Choice::Leave))];
    let rows: Vec<_> = rows.into_iter().flatten().collect();
    let Some((choice, _)) = list.show(screen, (Align2::CENTER_BOTTOM, [0.0, -190.0]), &rows, actions) else {
        return;
    };
    session.paused = false;
    match choice {
        Choice::Resume => {}
        Choice::End => peer.end_match(),
        Choice::Leave => commands.queue(super::leave),
    }
}

pub fn player_color(player: usize) -> Color32 {
    let [red, green, blue] = PLAYER_COLORS[player];
    Color32::from_rgb(red, green, blue)
}

/// Empty for a player who is still rolling.
pub fn outcome(player: &PlayerFrame, left_at: Option<u32>) -> String {
    match player.outcome {
        Some((Outcome::Goal, clock)) => {
            let (whole, hundredths) = seconds(clock);
            format!("{whole}.{hundredths:02} s")
        }
        _ if left_at.is_some() => "left".into(),
        Some((Outcome::Timeout, _)) => "time up".into(),
        Some((Outcome::Fall, _)) | None => String::new(),
    }
}

//! Over a match: who is in it, and a menu that doesn't stop it.

use bevy::prelude::*;
use bevy_egui::egui::Align2;
use tiltlab_net::{PREDICTION_WINDOW, Peer};

use crate::input::{Action, Actions};
use crate::messages::t;
use crate::session::Session;
use crate::ui::list::{List, Row};
use crate::ui::paint::{Brush, WHITE, YELLOW};
use crate::ui::results::standings;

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
    let name = |player| super::words::player(playing.names(), player);
    let left = |player| player < playing.names().len() && playing.left_at(player as u8).is_some();
    let lines = standings(playing.frame(), name, left);
    for (row, [(color, name), (_, result)]) in (0_u8..).zip(lines) {
        screen.outlined(
            Align2::LEFT_TOP,
            [22.0, 118.0 + 26.0 * f32::from(row)],
            20.0,
            color,
            &format!("{name}   {result}"),
        );
    }
    if playing.tick() >= playing.confirmed_tick() + PREDICTION_WINDOW {
        screen.note(Align2::CENTER_CENTER, [0.0, -60.0], YELLOW, &t!("net.waiting"));
    }

    if actions.take(Action::Pause) || session.paused && actions.take(Action::Back) {
        (session.paused, *list) = (!session.paused, default());
        actions.clear();
    }
    if !session.paused {
        return;
    }
    screen.outlined(Align2::CENTER_TOP, [0.0, 150.0], 48.0, WHITE, &t!("net.goes_on"));
    let end = peer.is_host().then(|| Row::new(t!("net.end"), Choice::End));
    let rows = [
        Some(Row::new(t!("run.resume"), Choice::Resume)),
        end,
        Some(Row::new(t!("lobby.leave"), Choice::Leave)),
    ];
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

//! The replay browser's screen: a tab for each shelf, its runs, and the questions about the one chosen.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2};
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};
use tiltlab_profiler::Comparison;

use super::ReplayBrowser;
use super::browser::{self, Answer, Question};
use super::catalogue::{Entry, Shelf};
use super::folder::MOST_RECENT;
use super::prompt_bar::{self, PALE};
use crate::input::{Action, Actions, Button, Device, Prompts};
use crate::messages::t;

use crate::ui::card::card;
use crate::ui::list::{List, MENU, Row};
use crate::ui::paint::{Brush, INK, PANEL, WHITE, YELLOW};
use crate::ui::{Overlays, TitleMenu};

/// Where the column beside the list begins, and how wide it is.
const SIDE: f32 = 648.0;
const SIDE_WIDTH: f32 = 568.0;
const TAB: [f32; 2] = [176.0, 42.0];

/// The key and the gamepad button that go a page up, and down.
const PAGE_UP: [Button; 2] = [Button::Key(KeyCode::PageUp), Button::Pad(GamepadButton::LeftTrigger)];
const PAGE_DOWN: [Button; 2] = [Button::Key(KeyCode::PageDown), Button::Pad(GamepadButton::RightTrigger)];
const PAGE: isize = 10;

pub fn plugin(app: &mut App) {
    let is_up = resource_exists::<ReplayBrowser>.and_then(Comparison::is_idle);
    app.add_systems(EguiPrimaryContextPass, show.run_if(is_up).in_set(Overlays));
}

#[derive(Clone, Copy)]
enum Order {
    Choose,
    Shelf(isize),
    Rows(isize),
    Back,
}

fn show(
    mut commands: Commands,
    mut contexts: EguiContexts,
    browser: ResMut<ReplayBrowser>,
    mut actions: ResMut<Actions>,
    prompts: Res<Prompts>,
) -> Result {
    let (screen, browser) = (Brush::new(contexts.ctx_mut()?), browser.into_inner());
    screen.heading(&t!("browser.title"));
    if browser.opening.is_some() || browser.entries.is_none() {
        screen.note(Align2::CENTER_CENTER, [0.0; 2], WHITE, &t!("notice.loading"));
    } else if let Some((question, entry, list)) = &mut browser.question {
        if let Some(answer) = ask(&screen, *question, entry, list, &mut actions) {
            commands.queue(move |world: &mut World| browser::answer(world, answer));
        }
    } else if browse(&screen, browser, &mut actions, &prompts) {
        commands.remove_resource::<ReplayBrowser>();
        commands.queue(TitleMenu::open);
    }
    Ok(())
}

/// Returns whether the player has left.
fn browse(screen: &Brush, browser: &mut ReplayBrowser, actions: &mut Actions, prompts: &Prompts) -> bool {
    let mut shelves = vec![Shelf::Recent, Shelf::Saved, Shelf::Records, Shelf::Unreadable];
    shelves.retain(|&shelf| shelf != Shelf::Unreadable || shelf == browser.shelf || browser.count(shelf) > 0);
    let at = shelves.iter().position(|&shelf| shelf == browser.shelf).unwrap_or(0) as isize;
    let mut order = tabs(screen, &shelves, browser).map(|tab| Order::Shelf(tab as isize - at));
    order = order.or(prompt_bar::show(screen, 12.0, [720.0, 44.0], controls(prompts), |_, _| None));

    let about = match browser.shelf {
        Shelf::Recent => t!("browser.about.recent", most = MOST_RECENT),
        Shelf::Saved => t!("browser.about.saved"),
        Shelf::Records => t!("browser.about.records"),
        Shelf::Unreadable => t!("browser.about.unreadable"),
    };
    if browser.rows.is_empty() {
        screen.note(MENU.0, MENU.1, WHITE, &t!("browser.empty"));
    } else if browser.list.wide().show(screen, MENU, &browser.rows, actions).is_some() {
        order = Some(Order::Choose);
    }
    describe(screen, browser.rows.get(browser.list.cursor).map(|row| &row.choice), &about);

    let (far, key) = (browser.rows.len() as isize, Button::Key);
    let jumps: [(&[Button], _); 4] =
        [(&PAGE_UP, -PAGE), (&PAGE_DOWN, PAGE), (&[key(KeyCode::Home)], -far), (&[key(KeyCode::End)], far)];
    let jump =
        jumps.into_iter().find(|(bound, _)| actions.is_any_pressed(bound)).map(|(_, by)| Order::Rows(by));
    let bound =
        [(Action::Left, Order::Shelf(-1)), (Action::Right, Order::Shelf(1)), (Action::Back, Order::Back)];
    match order
        .or(jump)
        .or(bound.into_iter().find_map(|(action, order)| actions.take(action).then_some(order)))
    {
        Some(Order::Choose) => {
            let row = browser.rows.get(browser.list.cursor);
            browser.question = row.map(|row| (Question::WhatToDo, row.choice.clone(), default()));
        }
        Some(Order::Shelf(by)) => {
            browser.turn_to(shelves[(at + by).rem_euclid(shelves.len() as isize) as usize])
        }
        Some(Order::Rows(by)) => {
            browser.list.cursor = (browser.list.cursor as isize + by).min(far - 1).max(0) as usize
        }
        Some(Order::Back) => return true,
        None => {}
    }
    false
}

/// Returns the one that was clicked.
fn tabs(screen: &Brush, shelves: &[Shelf], browser: &ReplayBrowser) -> Option<usize> {
    let width = (TAB[0] + 5.0) * shelves.len() as f32 - 5.0;
    let row = screen.rect(Align2::LEFT_TOP, [SIDE + SIDE_WIDTH - width, 64.0], [width, TAB[1]]);
    prompt_bar::clickable(screen, "tabs", row, |ui, row| {
        let tab = |(index, &shelf): (usize, &Shelf)| {
            let tab = row.within(row.rect(Align2::LEFT_TOP, [(TAB[0] + 5.0) * index as f32, 0.0], TAB));
            let name = match shelf {
                Shelf::Recent => t!("browser.recent"),
                Shelf::Saved => t!("browser.saved"),
                Shelf::Records => t!("browser.records"),
                Shelf::Unreadable => t!("browser.unreadable"),
            };
            let (fill, ink) = if shelf == browser.shelf { (WHITE, INK) } else { (PANEL, PALE) };
            tab.panel(tab.area, fill);
            let text = format!("{name}  {}", browser.count(shelf));
            tab.letters(Align2::CENTER_CENTER, [0.0; 2], tab.fitting(&text, 22.0, TAB[0] - 20.0), ink, &text);
            ui.interact(tab.area, egui::Id::new(("tab", index)), egui::Sense::CLICK)
                .clicked()
                .then_some(index)
        };
        shelves.iter().enumerate().filter_map(tab).max()
    })
}

/// Beside the list: all that is known of a run, and then a remark.
fn describe(screen: &Brush, entry: Option<&Entry>, remark: &str) {
    let side = screen.within(screen.rect(Align2::LEFT_TOP, [SIDE, MENU.1[1]], [SIDE_WIDTH, 0.0]));
    let mut drop =
        card(&side, (Align2::LEFT_TOP, [0.0; 2]), SIDE_WIDTH, &entry.map(Entry::card).unwrap_or_default());
    let reason = entry.and_then(|entry| entry.header.as_ref().err());
    for (color, text) in reason.map(|reason| (YELLOW, &**reason)).into_iter().chain([(WHITE, remark)]) {
        drop += 8.0 + side.note(Align2::LEFT_TOP, [0.0, drop], color, text);
    }
}

fn controls(prompts: &Prompts) -> Vec<prompt_bar::Control<Order>> {
    let of = |action, order| (prompts.of(action), order);
    let own =
        |buttons: [Button; 2], order| (buttons[usize::from(prompts.device == Device::Gamepad)].name(), order);
    vec![
        (vec![of(Action::Confirm, Order::Choose)], t!("browser.choose")),
        (vec![of(Action::Left, Order::Shelf(-1)), of(Action::Right, Order::Shelf(1))], t!("browser.shelf")),
        (vec![own(PAGE_UP, Order::Rows(-PAGE)), own(PAGE_DOWN, Order::Rows(PAGE))], t!("browser.page")),
        (vec![of(Action::Back, Order::Back)], t!("viewer.back")),
    ]
}

fn ask(
    screen: &Brush,
    question: Question,
    entry: &Entry,
    list: &mut List,
    actions: &mut Actions,
) -> Option<Answer> {
    let rows = match question {
        Question::WhatToDo => {
            let rows = [
                (entry.shelf != Shelf::Unreadable).then(|| Row::new(t!("browser.watch"), Answer::Watch)),
                (entry.shelf == Shelf::Recent).then(|| Row::new(t!("browser.keep"), Answer::Keep)),
                entry.records.is_empty().then(|| Row::new(t!("browser.delete"), Answer::AskToDelete)),
                Some(Row::new(t!("viewer.back"), Answer::Cancel)),
            ];
            rows.into_iter().flatten().collect()
        }
        Question::ReallyDelete => {
            vec![Row::new(t!("browser.no"), Answer::Cancel), Row::new(t!("browser.yes"), Answer::Delete)]
        }
    };
    describe(screen, Some(entry), &entry.path.display().to_string());
    let (anchor, [x, mut y]) = MENU;
    // Clicking twice must not delete, so the row that does lies below any that could have asked.
    if question == Question::ReallyDelete {
        screen.note(anchor, [x, y + 48.0], YELLOW, &t!("browser.really_delete"));
        y += 96.0;
    }
    let picked = list.wide().show(screen, (anchor, [x, y]), &rows, actions).map(|(answer, _)| *answer);
    picked.or(actions.take(Action::Back).then_some(Answer::Cancel))
}

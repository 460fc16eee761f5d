//! The title screen and the level menu, over a run that the bot plays.

use std::path::PathBuf;

use bevy::prelude::*;
use bevy_egui::EguiContexts;
use bevy_egui::egui::Align2;
use tiltlab_level::neverball::{self, Set};
use tiltlab_level::{Listing, Mode};
use tiltlab_sim::{MAX_PLAYERS, Phase};

use super::list::{List, Row};
use super::paint::{Brush, WHITE, YELLOW};
use crate::input::{Action, Actions};
use crate::loading;
use crate::net::NetScreen;
use crate::session::{self, Script, Session};
use crate::views::MAX_VIEWS;

/// Exists while the title screen is up.
#[derive(Resource)]
pub struct TitleMenu {
    /// The way from the home page to the one that shows.
    pages: Vec<(Page, List)>,
    people: u8,
    bots: u8,
    bundled: Vec<Listing>,
    neverball: Vec<Set>,
}

#[derive(Clone, Copy)]
enum Page {
    Home,
    Bundled(Mode),
    NeverballSets,
    NeverballSet(usize),
}

enum Choice {
    Open(Page),
    Play(PathBuf),
    People,
    Bots,
    Online,
    Back,
    Quit,
}

impl TitleMenu {
    /// Keeps the numbers of people and bots from the run that was being played.
    pub fn open(world: &mut World) {
        let (people, bots) = match world.get_resource::<Session>().map(|session| &session.script) {
            Some(&Script::Play { people: people @ 1.., bots }) => (people, bots),
            _ => (1, 0),
        };
        let (bundled, neverball) = (tiltlab_level::bundled(), neverball::installed_sets());
        world.insert_resource(Self {
            pages: vec![(Page::Home, default())],
            people,
            bots,
            bundled,
            neverball,
        });
        loading::start(world, loading::first_floor(), Script::BACKDROP);
    }

    /// Each with a line about it.
    fn rows(&self, page: Page) -> Vec<Row<(Choice, &str)>> {
        let open = |label: &str, page, about| Row::new(label, (Choice::Open(page), about));
        let count = |label, value: u8, choice, about| Row {
            value: Some(value.to_string()),
            ..Row::new(label, (choice, about))
        };
        let mut rows: Vec<_> = match page {
            Page::Home => [
                Some(open(
                    "Play",
                    Page::Bundled(Mode::Main),
                    "Tilt the floor, gather bananas and reach the goal in time.",
                )),
                Some(open(
                    "Lab",
                    Page::Bundled(Mode::Lab),
                    "Scenes that strain the engine. F3 shows what each switch saves.",
                )),
                (!self.neverball.is_empty()).then(|| {
                    open("Neverball", Page::NeverballSets, "The levels of the Neverball on this machine.")
                }),
                Some(count(
                    "Players",
                    self.people,
                    Choice::People,
                    "Split screen: WASD, arrows, IJKL and the numpad, or gamepads.",
                )),
                Some(count(
                    "Bots",
                    self.bots,
                    Choice::Bots,
                    "Rivals for the bananas, and for room on the floor.",
                )),
                Some(Row::new(
                    "Online",
                    (Choice::Online, "Two to eight players, each on their own machine."),
                )),
                Some(Row::new("Quit", (Choice::Quit, ""))),
            ]
            .into_iter()
            .flatten()
            .collect(),
            Page::Bundled(mode) => (1..)
                .zip(self.bundled.iter().filter(|level| level.mode == mode))
                .map(|(n, level)| {
                    Row::new(
                        format!("{n}  {}", level.title),
                        (Choice::Play(level.name.clone().into()), &*level.hint),
                    )
                })
                .collect(),
            Page::NeverballSets => {
                let sets = self.neverball.iter().enumerate();
                sets.map(|(index, set)| open(&set.title, Page::NeverballSet(index), &set.description))
                    .collect()
            }
            Page::NeverballSet(index) => (1..)
                .zip(&self.neverball[index].levels)
                .map(|(n, path)| {
                    let name = path.file_stem().unwrap_or_default().to_string_lossy().replace('_', " ");
                    Row::new(format!("{n}  {name}"), (Choice::Play(path.clone()), ""))
                })
                .collect(),
        };
        if self.pages.len() > 1 {
            rows.push(Row::new("Back", (Choice::Back, "")));
        }
        rows
    }
}

pub fn show(
    mut commands: Commands,
    mut contexts: EguiContexts,
    mut menu: ResMut<TitleMenu>,
    mut actions: ResMut<Actions>,
    session: Option<Res<Session>>,
) -> Result {
    if session.is_some_and(|session| session.latest().frame.phase == Phase::Over) {
        commands.queue(session::retry);
    }
    let screen = Brush::new(contexts.ctx_mut()?);
    screen.outlined(Align2::LEFT_TOP, [58.0, 36.0], 104.0, YELLOW, "tiltlab");

    let &(page, mut list) = menu.pages.last().expect("the home page stays");
    let rows = menu.rows(page);
    let picked = list.show(&screen, (Align2::LEFT_TOP, [64.0, 176.0]), &rows, &mut actions);
    let about = rows[list.cursor].choice.1;
    if !about.is_empty() {
        screen.note(Align2::LEFT_BOTTOM, [64.0, -28.0], WHITE, about);
    }

    let (mut pages, mut people, mut bots) = (menu.pages.clone(), menu.people, menu.bots);
    *pages.last_mut().expect("the home page stays") = (page, list);
    let cycle = |value: u8, step: i8, count: usize| (value as i8 + step).rem_euclid(count as i8) as u8;
    match picked
        .map(|((choice, _), step)| (choice, step))
        .or(actions.take(Action::Back).then_some((&Choice::Back, 1)))
    {
        Some((Choice::Open(page), _)) => pages.push((*page, default())),
        Some((Choice::Play(path), _)) => {
            let path = path.clone();
            commands
                .queue(move |world: &mut World| loading::start(world, path, Script::Play { people, bots }));
        }
        Some((Choice::People, step)) => people = 1 + cycle(people - 1, step, MAX_VIEWS),
        Some((Choice::Bots, step)) => bots = cycle(bots, step, MAX_PLAYERS + 1 - usize::from(people)),
        Some((Choice::Online, _)) => commands.queue(NetScreen::open),
        Some((Choice::Back, _)) => pages.truncate((pages.len() - 1).max(1)),
        Some((Choice::Quit, _)) => _ = commands.write_message(AppExit::Success),
        None => {}
    }
    (menu.pages, menu.people, menu.bots) = (pages, people, bots.min(MAX_PLAYERS as u8 - people));
    Ok(())
}

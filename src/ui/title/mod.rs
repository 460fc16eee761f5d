//! The title screen and its menus, over a run that the bot plays.

mod pages;
mod preview;

use bevy::prelude::*;
use bevy_egui::EguiContexts;
use tiltlab_level::Listing;
use tiltlab_level::neverball::{self, Set};
use tiltlab_sim::MAX_PLAYERS;

use super::SettingsMenu;
use super::list::{List, MENU};
use super::paint::Brush;
use crate::course::{self, Course, Round};
use crate::input::{Action, Actions};
use crate::loading::{self, CurrentLevel};
use crate::net::NetScreen;
use crate::records::Records;
use crate::replays::ReplayBrowser;
use crate::session::{self, Script};
use crate::views::MAX_VIEWS;
use pages::{Choice, Page, Purpose};
pub use preview::Preview;

/// Exists while the title screen is up.
#[derive(Resource)]
pub struct TitleMenu {
    bundled: Vec<Listing>,
    courses: Vec<tiltlab_level::Course>,
    neverball: Vec<Set>,
}

/// Where the menu was left, and for how many. It opens there again.
#[derive(Resource)]
pub struct Choices {
    /// The way from the home page to the one that shows.
    pages: Vec<(Page, List)>,
    people: u8,
    bots: u8,
}

impl Default for Choices {
    fn default() -> Self {
        Self { pages: vec![(Page::Home, default())], people: 1, bots: 0 }
    }
}

impl TitleMenu {
    pub fn open(world: &mut World) {
        course::abandon(world);
        let (bundled, courses) = (tiltlab_level::bundled(), tiltlab_level::courses());
        world.insert_resource(Self { bundled, courses, neverball: neverball::installed_sets() });
        if world.contains_resource::<CurrentLevel>() {
            world.remove_resource::<loading::Loading>();
            session::start(world, Script::BACKDROP);
        } else {
            loading::start(world, loading::first_floor(), Script::BACKDROP);
        }
    }
}

pub fn show(
    mut commands: Commands,
    mut contexts: EguiContexts,
    (menu, mut choices): (Res<TitleMenu>, ResMut<Choices>),
    mut actions: ResMut<Actions>,
    records: Res<Records>,
    mut preview: Preview,
) -> Result {
    let screen = Brush::new(contexts.ctx_mut()?);
    let &(page, mut list) = choices.pages.last().expect("the home page stays");
    screen.heading(&page.heading(&menu));
    if preview.is_starting() {
        return Ok(());
    }

    let rows = page.rows(&menu, &choices, &records);
    let picked =
        list.long().show(&screen, MENU, &rows, &mut actions).map(|(choice, step)| (choice.clone(), step));
    preview.show(&mut commands, &screen, rows[list.cursor].choice.level(&menu), &records);
    *choices.pages.last_mut().expect("the home page stays") = (page, list);

    let Choices { pages, people, bots } = &mut *choices;
    let cycle = |value: u8, step: i8, count: usize| (value as i8 + step).rem_euclid(count as i8) as u8;
    let script = |purpose| match purpose {
        Purpose::Practice => Script::Practice,
        Purpose::Party => Script::Play { people: *people, bots: *bots },
        Purpose::Sport => Script::Play { people: *people, bots: 0 },
    };
    match picked.or(actions.take(Action::Back).then_some((Choice::Back, 1))) {
        Some((Choice::Open(page), _)) => pages.push((page, default())),
        Some((Choice::Play(path, purpose), _)) => {
            let script = script(purpose);
            commands.queue(|world: &mut World| loading::start(world, path, script));
        }
        Some((Choice::Course(index), _)) => {
            let course = menu.courses[index].clone();
            commands.queue(|world: &mut World| Course::start(world, course));
        }
        Some((Choice::Round, _)) => {
            let script = script(Purpose::Sport);
            commands.queue(|world: &mut World| Round::start(world, script));
        }
        Some((Choice::People, step)) => *people = 1 + cycle(*people - 1, step, MAX_VIEWS),
        Some((Choice::Bots, step)) => *bots = cycle(*bots, step, MAX_PLAYERS + 1 - usize::from(*people)),
        Some((Choice::Online, _)) => commands.queue(NetScreen::open),
        Some((Choice::Replays, _)) => commands.queue(ReplayBrowser::open),
        Some((Choice::Settings, _)) => commands.init_resource::<SettingsMenu>(),
        Some((Choice::Back, _)) => pages.truncate((pages.len() - 1).max(1)),
        Some((Choice::Quit, _)) => _ = commands.write_message(AppExit::Success),
        None => {}
    }
    *bots = (*bots).min(MAX_PLAYERS as u8 - *people);
    Ok(())
}

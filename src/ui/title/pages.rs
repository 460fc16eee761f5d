//! What each page of the title menu offers.

use std::path::{Path, PathBuf};

use tiltlab_level::{Listing, Mode};

use super::{Choices, TitleMenu};
use crate::course::Course;
use crate::messages::{level_hint, level_title, t};
use crate::records::Records;
use crate::ui::list::Row;

#[derive(Clone, Copy)]
pub enum Page {
    Home,
    Courses,
    /// The courses and Neverball, to pick a floor from.
    Groups(Purpose),
    Floors(usize, Purpose),
    NeverballSets(Purpose),
    NeverballSet(usize, Purpose),
    /// The circuits, the holes or the lab's scenes.
    Levels(Mode),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Practice,
    Party,
    /// For people only: a race brings its own bots.
    Sport,
}

#[derive(Clone)]
pub enum Choice {
    Open(Page),
    Play(PathBuf, Purpose),
    Course(usize),
    Round,
    People,
    Bots,
    Online,
    Replays,
    Settings,
    Back,
    Quit,
}

impl Choice {
    /// The level to preview.
    pub fn level<'a>(&'a self, menu: &'a TitleMenu) -> Option<&'a Path> {
        match self {
            Self::Play(path, _) => Some(path),
            Self::Course(course) | Self::Open(Page::Floors(course, _)) => {
                Some(menu.courses[*course].floors[0].as_ref())
            }
            Self::Open(Page::NeverballSet(set, _)) => Some(&menu.neverball[*set].levels[0]),
            Self::Round => {
                menu.bundled.iter().find(|level| level.mode == Mode::Golf).map(|hole| hole.name.as_ref())
            }
            _ => None,
        }
    }
}

impl Page {
    pub fn heading(self, menu: &TitleMenu) -> String {
        match self {
            Self::Home => "tiltlab".into(),
            Self::Courses | Self::Levels(Mode::Main) => t!("menu.main_game"),
            Self::Groups(Purpose::Practice) => t!("menu.practice"),
            Self::Groups(_) => t!("menu.party"),
            Self::Floors(course, _) => Course::title(&menu.courses[course].name),
            Self::NeverballSets(_) => "Neverball".into(),
            Self::NeverballSet(set, _) => menu.neverball[set].title.clone(),
            Self::Levels(Mode::Race) => t!("menu.race"),
            Self::Levels(Mode::Golf) => t!("menu.golf"),
            Self::Levels(Mode::Lab) => t!("menu.lab"),
        }
    }

    pub fn rows(self, menu: &TitleMenu, choices: &Choices, records: &Records) -> Vec<Row<Choice>> {
        let open = |page: Self| Row::new(page.heading(menu), Choice::Open(page));
        let people = Row::new(t!("menu.players"), Choice::People).stepped(choices.people.to_string());
        let split = people.clone().about(t!("menu.players_about"));
        let bots = Row::new(t!("menu.bots"), Choice::Bots)
            .stepped(choices.bots.to_string())
            .about(t!("menu.bots_about"));
        let of_mode =
            |mode, purpose| numbered(menu.bundled.iter().filter(|level| level.mode == mode), purpose);
        let mut rows = match self {
            Self::Home => {
                return vec![
                    open(Self::Courses).about(t!("menu.main_game_about")),
                    open(Self::Groups(Purpose::Practice)).about(t!("menu.practice_about")),
                    open(Self::Levels(Mode::Race)).about(t!("menu.race_about")),
                    open(Self::Levels(Mode::Golf)).about(t!("menu.golf_about")),
                    open(Self::Groups(Purpose::Party)).about(t!("menu.party_about")),
                    Row::new(t!("menu.online"), Choice::Online).about(t!("menu.online_about")),
                    Row::new(t!("menu.replays"), Choice::Replays).about(t!("menu.replays_about")),
                    open(Self::Levels(Mode::Lab)).about(t!("menu.lab_about")),
                    Row::new(t!("menu.settings"), Choice::Settings),
                    Row::new(t!("menu.quit"), Choice::Quit),
                ];
            }
            Self::Courses => (menu.courses.iter().enumerate())
                .map(|(index, course)| {
                    let best = records
                        .course(&course.name)
                        .map(|best| format!("{}/{}   {}", best.floors, course.floors.len(), best.score));
                    Row::new(Course::title(&course.name), Choice::Course(index))
                        .detail(best.unwrap_or_default())
                        .about(t!("menu.course_about", floors = course.floors.len()))
                })
                .collect(),
            Self::Groups(purpose) => {
                let neverball = open(Self::NeverballSets(purpose)).about(t!("menu.neverball_about"));
                ([split, bots].into_iter().filter(|_| purpose == Purpose::Party))
                    .chain((0..menu.courses.len()).map(|course| open(Self::Floors(course, purpose))))
                    .chain((!menu.neverball.is_empty()).then_some(neverball))
                    .collect()
            }
            Self::Floors(course, purpose) => {
                let listing = |name: &String| menu.bundled.iter().find(|level| level.name == *name);
                numbered(menu.courses[course].floors.iter().filter_map(listing), purpose)
            }
            Self::NeverballSets(purpose) => (menu.neverball.iter().enumerate())
                .map(|(index, set)| open(Self::NeverballSet(index, purpose)).about(&set.description))
                .collect(),
            Self::NeverballSet(set, purpose) => (1..)
                .zip(&menu.neverball[set].levels)
                .map(|(number, path)| {
                    let name = path.file_stem().unwrap_or_default().to_string_lossy().replace('_', " ");
                    Row::new(format!("{number}  {name}"), Choice::Play(path.clone(), purpose))
                })
                .collect(),
            Self::Levels(Mode::Race) => [of_mode(Mode::Race, Purpose::Sport), vec![split]].concat(),
            Self::Levels(Mode::Golf) => {
                let best = records.round().map(|strokes| strokes.to_string()).unwrap_or_default();
                let round =
                    Row::new(t!("menu.round"), Choice::Round).detail(best).about(t!("menu.round_about"));
                [vec![round, people.about(t!("menu.golfers_about"))], of_mode(Mode::Golf, Purpose::Sport)]
                    .concat()
            }
            Self::Levels(mode) => [of_mode(mode, Purpose::Party), vec![split, bots]].concat(),
        };
        rows.push(Row::new(t!("menu.back"), Choice::Back));
        rows
    }
}

fn numbered<'a>(levels: impl Iterator<Item = &'a Listing>, purpose: Purpose) -> Vec<Row<Choice>> {
    let rows = (1..).zip(levels).map(|(number, level)| {
        let path = PathBuf::from(&level.name);
        let (title, hint) = (level_title(&path, &level.title), level_hint(&path, &level.hint));
        Row::new(format!("{number}  {title}"), Choice::Play(path, purpose)).about(hint)
    });
    rows.collect()
}

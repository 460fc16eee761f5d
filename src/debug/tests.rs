//! Clicks through the real panels of the whole game, off screen, finding each widget by its text.

use std::path::Path;
use std::time::Duration;

use bevy::input::ButtonState;
use bevy::input::keyboard::{Key, KeyboardInput};
use bevy::prelude::*;
use bevy_egui::egui::{self, Pos2, Shape};
use bevy_egui::{EguiFullOutput, EguiInput, EguiPostUpdateSet};
use tiltlab_profiler::{Comparison, DebugWindow, ExportFolder, FrameLog, Spikes};
use tiltlab_sim::{Kernel, StateHash};

use crate::loading::Prepared;
use crate::offscreen::Offscreen;
use crate::session::Script;
use crate::settings::{Settings, Store};

const SIZE: UVec2 = UVec2::new(1280, 720);

/// Only a hang takes this many frames.
const PATIENCE: usize = 20_000;

/// Each piece of text in the last frame, with the part of it that shows.
#[derive(Resource, Default)]
struct Texts(Vec<(String, egui::Rect)>);

fn read_texts(output: Single<&EguiFullOutput>, mut texts: ResMut<Texts>) {
    let shapes = output.0.iter().flat_map(|output| &output.shapes);
    let found = shapes.filter_map(|clipped| match &clipped.shape {
        Shape::Text(text) => Some((
            text.galley.text().replace('\u{a0}', " "),
            text.visual_bounding_rect().intersect(clipped.clip_rect),
        )),
        _ => None,
    });
    texts.0 = found.filter(|(_, rect)| rect.is_positive()).collect();
}

pub struct Player {
    pub game: Offscreen,
    pub home: tempfile::TempDir,
}

impl Player {
    /// Some way into a run, with the window just opened.
    fn new() -> Self {
        let level = Prepared::load(Path::new("meadow"), &default(), &default()).unwrap();
        let mut player =
            Self::of(Offscreen::new(level, Script::Play { people: 1, bots: 1 }, SIZE, default()), 120);
        player.press(KeyCode::F3);
        player
    }

    pub fn of(mut game: Offscreen, ticks: u32) -> Self {
        let home = tempfile::tempdir().unwrap();
        (game.app.init_resource::<Texts>())
            .insert_resource(Store(home.path().join("settings.ron")))
            .insert_resource(ExportFolder(home.path().join("профили")))
            .add_systems(
                PostUpdate,
                read_texts.after(EguiPostUpdateSet::EndPass).before(EguiPostUpdateSet::ProcessOutput),
            );
        game.skip(ticks);
        game.settle();
        Self { game, home }
    }

    pub fn get<R: Resource>(&self) -> &R {
        self.game.app.world().resource()
    }

    pub fn state(&self) -> (u32, Option<StateHash>) {
        (self.game.session().latest().frame.tick, self.game.session().hash())
    }

    pub fn until<T>(&mut self, what: &str, found: impl Fn(&Self) -> Option<T>) -> T {
        let frames = if self.get::<Comparison>().is_running() { PATIENCE } else { 300 };
        let found = (0..frames).find_map(|_| {
            self.game.play_frame();
            found(self)
        });
        found.unwrap_or_else(|| panic!("no {what} among {:?}", self.get::<Texts>().0))
    }

    /// Waits for the topmost text that starts so.
    pub fn find(&mut self, start: &str) -> egui::Rect {
        let place = |player: &Self| {
            let texts = player.get::<Texts>().0.iter().filter(|(text, _)| text.starts_with(start));
            texts.map(|&(_, rect)| rect).min_by(|a, b| a.top().total_cmp(&b.top()))
        };
        // The first frame of a layout is a guess.
        self.game.play_frame();
        self.until(start, place)
    }

    pub fn click(&mut self, start: &str) {
        let at = self.find(start).center();
        self.click_at(at);
    }

    pub fn click_at(&mut self, pos: Pos2) {
        let button = |pressed| egui::Event::PointerButton {
            pos,
            button: egui::PointerButton::Primary,
            pressed,
            modifiers: default(),
        };
        for event in [egui::Event::PointerMoved(pos), button(true), button(false)] {
            let world = self.game.app.world_mut();
            world.query::<&mut EguiInput>().single_mut(world).unwrap().0.events.push(event);
            self.game.play_frame();
        }
        crate::storage::finish(self.game.app.world_mut());
    }

    pub fn press(&mut self, key_code: KeyCode) {
        for state in [ButtonState::Pressed, ButtonState::Released] {
            let (logical_key, window) = (Key::Dead(None), Entity::PLACEHOLDER);
            let press = KeyboardInput { key_code, logical_key, state, text: None, repeat: false, window };
            self.game.app.world_mut().write_message(press);
            self.game.play_frame();
        }
        crate::storage::finish(self.game.app.world_mut());
    }

    fn saved_settings(&self) -> Option<String> {
        std::fs::read_to_string(self.home.path().join("settings.ron")).ok()
    }
}

#[test]
fn every_tab_fits_beside_the_ball() {
    let mut player = Player::new();
    let screen = egui::Rect::from_min_size(Pos2::ZERO, SIZE.as_vec2().to_array().into());
    for tab in player.get::<DebugWindow>().tabs().collect::<Vec<_>>() {
        player.click(tab);
        let title = player.find("DebugWindow");
        assert!(title.left() > 0.6 * screen.width() && title.top() < 30.0, "{tab} starts at {title}");
        let outside: Vec<_> =
            player.get::<Texts>().0.iter().filter(|(_, rect)| !screen.contains_rect(*rect)).collect();
        assert!(outside.is_empty(), "{tab}: {outside:?}");
    }
    player.click("Close");
    assert!(!player.get::<DebugWindow>().open);
}

#[test]
fn a_frame_is_picked_exported_and_searched_without_the_keys_reaching_the_game() {
    let mut player = Player::new();
    for (button, extension) in [("Save CSV", "csv"), ("Save trace", "json")] {
        player.click(button);
        player.find("✔ Saved");
        let files = std::fs::read_dir(&player.get::<ExportFolder>().0).unwrap();
        assert!(
            files
                .map(|file| file.unwrap().path())
                .any(|path| path.extension().is_some_and(|end| end == extension))
        );
    }
    let (budget, worst) = (player.find("budget"), player.find("worst"));
    player.click_at(egui::pos2(worst.right() - 12.0, budget.center().y));
    player.find("Resume");
    player.find("Systems, scopes and passes");
    player.click("calls");
    player.find("⏷calls");

    let run = player.game.session().number();
    player.click("Search");
    [KeyCode::KeyR, KeyCode::Digit1].into_iter().for_each(|key| player.press(key));
    assert_eq!((player.game.session().number(), player.get::<Settings>()), (run, &default()));
    player.click("Frames");
    player.press(KeyCode::KeyR);
    assert_ne!(player.game.session().number(), run);
}

#[test]
fn a_comparison_proves_its_switch_and_leaves_the_player_as_they_were() {
    let mut player = Player::new();
    player.click("Optimisations");
    player.find("triangles tested");
    player.click("scalar");
    player.click("Simulation");
    player.click("Pause");
    let before = (player.state(), player.get::<Settings>().clone(), player.saved_settings());
    assert_eq!(before.1, Settings { kernel: Kernel::Scalar, ..default() });
    // Had it been written again, even unchanged, it would be back.
    std::fs::remove_file(player.home.path().join("settings.ron")).unwrap();
    let is_as_before = |player: &Player| {
        (player.state(), player.get::<Settings>(), player.saved_settings()) == (before.0, &before.1, None)
    };

    player.click("Compare");
    player.click("brute");
    player.click("5 s");
    player.click("Run the test");
    player.find("✔ The state hashes matched");
    let tested = player.get::<Comparison>().outcomes[0].counters.each_ref().map(|side| {
        side.iter()
            .find(|(name, _)| name == "collision: triangles tested")
            .unwrap()
            .1
            .replace(',', "")
            .parse::<u64>()
            .unwrap()
    });
    assert!(tested[0] > 10 * tested[1], "{tested:?}");
    assert!(is_as_before(&player));

    player.click("Measure all");
    player.until("second side", |player| {
        (player.get::<Comparison>().playing() == Some("collision=octree")).then_some(())
    });
    player.press(KeyCode::Escape);
    player.find("Run the test");
    assert!(is_as_before(&player) && player.game.session().held && !player.game.session().paused);
}

#[test]
fn a_spike_leads_back_to_its_tick_where_the_run_is_stepped_and_checked() {
    let mut player = Player::new();
    player.click("Spikes");
    (0..20).for_each(|_| _ = player.game.play_frame());
    let (then, frame) = (player.state(), player.get::<FrameLog>().number() + 1);
    player.game.play_frame();
    // It falls between two frames' starts, and must outdo any that a busy machine causes.
    let slowest =
        player.get::<FrameLog>().frames().iter().rev().take(20).map(|frame| frame.total).max().unwrap();
    std::thread::sleep(Duration::from_secs(1) + 3 * slowest);
    player.until("spike", |player| {
        player.get::<Spikes>().all().iter().any(|spike| spike.frame.number == frame).then_some(())
    });
    player.click(&format!("Go to tick {}", then.0));
    player.find(&then.1.unwrap().to_string());
    assert_eq!(player.state(), then);

    player.click("Collision: play each tick");
    player.click("Step a tick");
    player.find("✔ 1 ticks gave");
    assert_eq!(player.state().0, then.0 + 1);
    player.click("Back a tick");
    assert_eq!(player.state(), then);

    player.click("Views");
    player.click("Triangles that the ball");
    player.find("collision=octree hands over");
}

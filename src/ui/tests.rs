//! Works the menus of the whole game off screen, with a gamepad.

use bevy::input::gamepad::{RawGamepadButtonChangedEvent, RawGamepadEvent};
use bevy::prelude::*;
use bevy::window::WindowFocused;

use super::TitleMenu;
use crate::course::{Course, Round};
use crate::debug::tests::Player;
use crate::loading::{self, Loading, Prepared};
use crate::offscreen::Offscreen;
use crate::records::Records;
use crate::session::{self, Script};
use crate::settings::{EffectsBudget, Settings};
use crate::views::Director;

/// More than any floor or hole takes.
const TO_THE_END: u32 = 3 * 3600;

fn at_the_title() -> (Player, Entity) {
    let settings = Settings { effects_budget: EffectsBudget(Some(0)), ..default() };
    let level = Prepared::load(&loading::first_floor(), &settings, &default()).unwrap();
    let mut player = Player::of(Offscreen::new(level, Script::BACKDROP, UVec2::new(320, 180), settings), 0);
    TitleMenu::open(world(&mut player));
    let pad = world(&mut player).spawn(Gamepad::default()).id();
    finish_loading(&mut player);
    (player, pad)
}

fn world(player: &mut Player) -> &mut World {
    player.game.app.world_mut()
}

fn finish_loading(player: &mut Player) {
    while world(player).contains_resource::<Loading>() {
        player.game.still_frame();
    }
}

fn press(player: &mut Player, pad: Entity, button: GamepadButton) {
    for value in [1.0, 0.0] {
        world(player)
            .write_message(RawGamepadEvent::Button(RawGamepadButtonChangedEvent::new(pad, button, value)));
        player.game.play_frame();
    }
    finish_loading(player);
}

#[test]
fn a_gamepad_starts_a_course_and_loses_its_lives() {
    let (mut player, pad) = at_the_title();
    press(&mut player, pad, GamepadButton::South);
    player.find("Beginner");
    press(&mut player, pad, GamepadButton::South);
    player.find("A skips");
    assert_eq!(player.game.session().latest().frame.tick, 0);
    press(&mut player, pad, GamepadButton::South);
    assert_eq!(player.get::<Director>().flyover, None);
    player.find("Tilt: Left stick");

    for lives in [3, 2, 1] {
        session::skip(world(&mut player), TO_THE_END);
        player.find("Time up");
        assert_eq!(player.get::<Course>().progress.lives, lives);
        player.find("Ready?");
    }
    session::skip(world(&mut player), TO_THE_END);
    player.find("Continue (3 left)");
    press(&mut player, pad, GamepadButton::South);
    player.find("Ready?");
    let progress = &player.get::<Course>().progress;
    assert_eq!((progress.floor, progress.lives, progress.continues), (0, 4, 2));

    for focused in [true, false] {
        world(&mut player).write_message(WindowFocused { window: Entity::PLACEHOLDER, focused });
        player.game.play_frame();
    }
    player.find("Paused");
    press(&mut player, pad, GamepadButton::East);
    assert!(!player.game.session().paused);
    world(&mut player).despawn(pad);
    player.find("Paused");
}

#[test]
fn a_round_of_golf_fills_its_scorecard() {
    let (mut player, pad) = at_the_title();
    Round::start(world(&mut player), Script::Play { people: 0, bots: 2 });
    finish_loading(&mut player);
    for _ in 1..6 {
        session::skip(world(&mut player), TO_THE_END);
        player.find("Next hole");
        press(&mut player, pad, GamepadButton::South);
    }
    session::skip(world(&mut player), TO_THE_END);
    player.find("Round complete!");
    let card = &player.get::<Round>().card;
    assert_eq!(card.len(), 6);
    assert!(card.iter().all(|hole| hole.strokes.len() == 2 && !hole.strokes.contains(&0)), "{card:?}");
    assert_eq!(player.get::<Records>().round(), None, "bots set no records");
}

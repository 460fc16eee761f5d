//! Each gamepad keeps its seat while others come and go.

use bevy::prelude::*;

use crate::messages::t;

use crate::ui::{Away, Notices};

/// By seat. A new one takes the first that is empty.
#[derive(Resource, Default)]
pub struct Gamepads(Vec<Option<Entity>>);

impl Gamepads {
    pub fn seated(&self) -> impl Iterator<Item = (usize, Entity)> {
        self.0.iter().enumerate().filter_map(|(seat, pad)| Some((seat, (*pad)?)))
    }
}

pub fn seat(
    connected: Query<Entity, With<Gamepad>>,
    mut gamepads: ResMut<Gamepads>,
    mut away: ResMut<Away>,
    mut notices: ResMut<Notices>,
) {
    for (number, seat) in (1..).zip(&mut gamepads.0) {
        if seat.take_if(|pad| !connected.contains(*pad)).is_some() {
            notices.tell(t!("notice.gamepad_left", number = number));
            away.0 = true;
        }
    }
    for pad in &connected {
        if !gamepads.0.contains(&Some(pad)) {
            let seat = gamepads.0.iter().position(Option::is_none).unwrap_or_else(|| {
                gamepads.0.push(None);
                gamepads.0.len() - 1
            });
            gamepads.0[seat] = Some(pad);
            notices.tell(t!("notice.gamepad_joined", number = seat + 1));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_second_player_keeps_their_pad_when_the_first_loses_and_regains_one() {
        let mut app = App::new();
        app.init_resource::<Gamepads>()
            .init_resource::<Notices>()
            .init_resource::<Away>()
            .add_systems(Update, seat);
        let seated = |app: &mut App| {
            app.update();
            app.world().resource::<Gamepads>().seated().collect::<Vec<_>>()
        };
        let [first, second] = [(); 2].map(|()| app.world_mut().spawn(Gamepad::default()).id());
        assert_eq!(seated(&mut app), [(0, first), (1, second)]);
        app.world_mut().entity_mut(first).remove::<Gamepad>();
        assert_eq!(seated(&mut app), [(1, second)]);
        let third = app.world_mut().spawn(Gamepad::default()).id();
        assert_eq!(seated(&mut app), [(0, third), (1, second)]);
    }
}

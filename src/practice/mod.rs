//! Practice: any floor, with time that can be run backwards and the ghost of the best run to race.

mod ghost;
mod hud;

use bevy::prelude::*;

use crate::input::{Action, Actions};
use crate::schedule::FrameSystems;
use crate::session::{self, Script, Session};

pub fn plugin(app: &mut App) {
    app.add_plugins((ghost::plugin, hud::plugin)).add_systems(
        Update,
        rewind_while_held.run_if(is_practice).after(FrameSystems::Load).before(FrameSystems::Logic),
    );
}

fn is_practice(session: Option<Res<Session>>) -> bool {
    session.is_some_and(|session| matches!(session.script, Script::Practice))
}

fn rewind_while_held(world: &mut World) {
    let session = world.resource::<Session>();
    let wanted = world.resource::<Actions>().held(Action::Rewind) && !session.paused && !session.held;
    session::rewind(world, wanted);
}

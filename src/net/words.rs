//! What the network has to say, in the player's language.

use tiltlab_net::{BadCode, Failure, Label, News, NotReady};

use crate::messages::t;

pub fn failure(failure: &Failure) -> String {
    match failure {
        Failure::PortInUse(address) => t!("net.port_in_use", address = address),
        Failure::Socket { address, cause } => t!("net.no_socket", address = address, cause = cause),
        Failure::Address { typed, cause } => t!("net.no_address", typed = typed, cause = cause),
        Failure::Unreachable(address) => t!("net.unreachable", address = address),
        Failure::Busy(address) => t!("net.busy", address = address),
        Failure::WrongCode => t!("net.wrong_code"),
        Failure::Version { host, guest, .. } if host < guest => t!("net.host_is_older"),
        Failure::Version { .. } => t!("net.host_is_newer"),
        Failure::Full(players) => t!("net.full", players = players),
        Failure::InMatch => t!("net.in_match"),
        Failure::HostLeft => t!("net.host_left"),
        Failure::HostLost => t!("net.host_lost"),
        Failure::Removed => t!("net.removed"),
        Failure::Dropped => t!("net.dropped"),
    }
}

pub fn bad_code(_: BadCode) -> String {
    t!("net.bad_code")
}

pub fn not_ready(reason: &NotReady) -> String {
    match reason {
        NotReady::NotHosting => t!("lobby.host_starts"),
        NotReady::NoLevel => t!("lobby.no_level"),
        NotReady::Alone => t!("lobby.alone"),
        NotReady::Loading(who) => t!("lobby.still_loading", name = who),
        NotReady::Missing { who, level } => t!("lobby.missing", name = who, level = level),
        NotReady::Differs { who, level, .. } => t!("lobby.differs", name = who, level = level),
    }
}

pub fn news(news: &News) -> String {
    match news {
        News::Joined(name) => t!("net.joined", name = name),
        News::Left(name) | News::Withdrew(name, _) => t!("net.left", name = name),
        News::Lost(name) => t!("net.guest_lost", name = name),
        News::Removed(name) => t!("net.guest_removed", name = name),
    }
}

/// The balls beyond the named ones are the bots that fill a race.
pub fn player(names: &[Label], player: usize) -> String {
    names.get(player).map_or_else(|| crate::ui::words::player_name(player, 0), Label::to_string)
}

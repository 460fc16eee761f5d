//! Why a peer could not start, or can't go on.

use std::net::SocketAddr;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    #[error("can't host on {0}: the port is already in use")]
    PortInUse(SocketAddr),
    #[error("can't open a socket on {address}: {cause}")]
    Socket { address: SocketAddr, cause: String },
    #[error("can't find the address {typed:?}: {cause}")]
    Address { typed: String, cause: String },
    #[error(
        "the host at {0} is unreachable: nothing answered. Check the address, and that the host's UDP port is open"
    )]
    Unreachable(SocketAddr),
    #[error("the host at {0} answered but did not let you in: it may be getting too many tries. Try again")]
    Busy(SocketAddr),
    #[error("wrong join code")]
    WrongCode,
    #[error("the host has {what} version {host} and you have version {guest}: {} to update tiltlab",
        if host < guest { "the host needs" } else { "you need" })]
    Version { what: &'static str, host: u32, guest: u32 },
    #[error("the lobby is full: it has {0} players")]
    Full(u8),
    #[error("the host is in the middle of a match. Join when it is over")]
    InMatch,
    #[error("the host left")]
    HostLeft,
    #[error("lost the connection to the host")]
    HostLost,
    #[error("the host removed you from the game")]
    Removed,
    #[error("your inputs stopped reaching the host, so the match went on without you")]
    Dropped,
}

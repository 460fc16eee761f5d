//! Real sockets and addresses.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};

use super::Transport;
use crate::Failure;

pub const DEFAULT_PORT: u16 = 7417;

/// The addresses that `typed` stands for: an IP address or a host name, with or without a port. A name may take
/// seconds to look up.
pub fn resolve(typed: &str) -> Result<Vec<SocketAddr>, Failure> {
    let typed = typed.trim();
    let bare = typed.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(typed);
    let found = if bare.parse::<IpAddr>().is_ok() || !typed.contains(':') {
        (bare, DEFAULT_PORT).to_socket_addrs()
    } else {
        typed.to_socket_addrs()
    };
    let found = found.map_err(|cause| Failure::Address { typed: typed.into(), cause: cause.to_string() })?;
    Ok(found.map(canonical).collect())
}

/// An IPv6 socket sees an IPv4 sender as an IPv6 address.
fn canonical(mut address: SocketAddr) -> SocketAddr {
    address.set_ip(address.ip().to_canonical());
    address
}

/// At most one socket for each version of IP, each with the address that it is bound to.
pub struct Udp(Vec<(UdpSocket, SocketAddr)>);

impl Udp {
    /// A host's socket at one address.
    pub fn listen(address: SocketAddr) -> Result<Self, Failure> {
        Ok(Self(vec![open(address)?]))
    }

    /// A host's sockets at all of this machine's addresses.
    pub fn listen_everywhere(port: u16) -> Result<Self, Failure> {
        let v4 = |port| open((Ipv4Addr::UNSPECIFIED, port).into());
        match open((Ipv6Addr::UNSPECIFIED, port).into()) {
            // The second fails on systems where the first already takes IPv4 too.
            Ok(v6) => Ok(Self(v4(v6.1.port()).into_iter().chain([v6]).collect())),
            Err(in_use @ Failure::PortInUse(_)) => Err(in_use),
            Err(_) => Ok(Self(vec![v4(port)?])),
        }
    }

    /// A guest's sockets, to reach any of `hosts`. For a host on this machine they are not open to others.
    pub fn toward(hosts: &[SocketAddr]) -> Result<Self, Failure> {
        let local: [IpAddr; 2] = if hosts.iter().all(|host| host.ip().is_loopback()) {
            [Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()]
        } else {
            [Ipv4Addr::UNSPECIFIED.into(), Ipv6Addr::UNSPECIFIED.into()]
        };
        let wanted = local.into_iter().filter(|ip| hosts.iter().any(|host| host.is_ipv4() == ip.is_ipv4()));
        let (opened, failed): (Vec<_>, Vec<_>) =
            wanted.map(|ip| open((ip, 0).into())).partition(Result::is_ok);
        let sockets = if opened.is_empty() { failed } else { opened };
        sockets.into_iter().collect::<Result<_, _>>().map(Self)
    }

    /// Where a guest can reach these sockets, likeliest first. It reads the machine's list of interfaces, so it
    /// doesn't know the address of a router in front of them.
    pub fn addresses(&self) -> Vec<SocketAddr> {
        let mut addresses = Vec::new();
        for &(_, bound) in &self.0 {
            if bound.ip().is_unspecified() {
                let own = if_addrs::get_if_addrs().unwrap_or_default().into_iter().map(|face| face.ip());
                let served = own.filter(|ip| bound.is_ipv6() || ip.is_ipv4());
                addresses.extend(served.map(|ip| SocketAddr::new(ip, bound.port())));
            } else {
                addresses.push(bound);
            }
        }
        addresses.sort_by_key(|address| (address.ip().is_loopback(), *address));
        addresses.dedup();
        addresses
    }
}

fn open(address: SocketAddr) -> Result<(UdpSocket, SocketAddr), Failure> {
    let bind = || {
        let socket = UdpSocket::bind(address)?;
        socket.set_nonblocking(true)?;
        let bound = socket.local_addr()?;
        Ok((socket, bound))
    };
    bind().map_err(|cause: io::Error| match cause.kind() {
        ErrorKind::AddrInUse => Failure::PortInUse(address),
        _ => Failure::Socket { address, cause: cause.to_string() },
    })
}

impl Transport for Udp {
    fn send(&mut self, to: SocketAddr, datagram: &[u8]) {
        if let Some((socket, _)) = self.0.iter().find(|(_, bound)| bound.is_ipv4() == to.is_ipv4()) {
            // A datagram that can't be sent is one more that is lost.
            let _ = socket.send_to(datagram, to);
        }
    }

    fn receive(&mut self, buffer: &mut [u8]) -> Option<(SocketAddr, usize)> {
        self.0.iter().find_map(|(socket, bound)| match socket.recv_from(buffer) {
            Ok((length, from)) => Some((from, length)),
            Err(error) if error.kind() == ErrorKind::WouldBlock => None,
            // Windows reports oversized and undelivered datagrams here, with others waiting behind them.
            Err(_) => Some((*bound, 0)),
        })
    }
}

//! Real sockets, on loopback.

use std::net::SocketAddr;

use tiltlab_sim::Input;

use super::party::*;
use crate::*;

#[test]
fn addresses_are_read_with_or_without_a_port() {
    let read = |typed| resolve(typed).map(|found| found[0].to_string());
    assert_eq!(read(" 127.0.0.1 "), Ok(format!("127.0.0.1:{DEFAULT_PORT}")));
    assert_eq!([read("::1"), read("[::1]")], [(); 2].map(|()| Ok(format!("[::1]:{DEFAULT_PORT}"))));
    assert_eq!(
        [read("[::1]:9"), read("[::ffff:127.0.0.1]:9")],
        [Ok("[::1]:9".into()), Ok("127.0.0.1:9".into())]
    );
    assert!(read("127.0.0.1:port").unwrap_err().to_string().contains("\"127.0.0.1:port\""));
}

#[test]
fn a_port_in_use_is_named() {
    let first = Udp::listen(address(0)).unwrap();
    let taken = first.addresses()[0];
    assert_eq!(Udp::listen(taken).err(), Some(Failure::PortInUse(taken)));
}

#[test]
fn a_guest_joins_over_either_ip_by_whichever_address_answers() {
    let loopbacks = ["127.0.0.1:0", "[::1]:0"].map(|address| address.parse::<SocketAddr>().unwrap());
    // Some machines have no IPv6.
    let sockets: Vec<_> = loopbacks.into_iter().filter_map(|address| Udp::listen(address).ok()).collect();
    let addresses: Vec<_> = sockets.iter().flat_map(Udp::addresses).collect();
    assert!(!sockets.is_empty());
    let mut kept = Vec::new();
    for socket in sockets {
        let code = JoinCode::random();
        let mut host = Peer::host(socket, &code, 2, Options::default());
        let mut guest =
            Peer::join(Udp::toward(&addresses).unwrap(), addresses.clone(), &code, Options::default());
        let mut metronome = Metronome::default();
        while guest.lobby().is_none() && !guest.is_gone() {
            let now = metronome.wait();
            host.update(now, Input::default());
            guest.update(now, Input::default());
        }
        assert_eq!((guest.failure(), guest.me()), (None, 1));
        kept.push(host);
    }
}

//! Real processes, which play together over loopback.

use std::io::{BufRead, BufReader, Lines, Read};
use std::net::UdpSocket;
use std::process::{ChildStderr, ChildStdout, Stdio};

use serde_json::Value;

use crate::desktop::Process;
use crate::user::{STRAIGHT, User};

const CODE: &str = "--code H4TD-9RWB";

struct Peer {
    process: Process,
    rows: Lines<BufReader<ChildStdout>>,
    log: BufReader<ChildStderr>,
}

impl Peer {
    fn start(user: &User, arguments: &str) -> Self {
        let mut command = user.command(&format!("{arguments} --headless --bot --json"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (rows, log) =
            (BufReader::new(child.stdout.take().unwrap()), BufReader::new(child.stderr.take().unwrap()));
        Self { process: Process(child), rows: rows.lines(), log }
    }

    /// Also gives the address that the system chose.
    fn host(user: &User, arguments: &str) -> (Self, String) {
        let mut host = Self::start(user, &format!("host {arguments} --bind 127.0.0.1:0 {CODE}"));
        let invitation: Value = host.rows.next().unwrap().unwrap().parse().unwrap();
        (host, invitation["addresses"][0].as_str().unwrap().into())
    }

    fn wait_to_hear(&mut self, words: &str) {
        assert!((&mut self.log).lines().any(|line| line.unwrap().contains(words)), "never said {words:?}");
    }

    /// The last row, or the message of a failure.
    fn finish(mut self) -> Result<Value, String> {
        let (last, mut log) = ((&mut self.rows).last(), String::new());
        self.log.read_to_string(&mut log).unwrap();
        match self.process.0.wait().unwrap().code() {
            Some(0) => Ok(last.unwrap().unwrap().parse().unwrap()),
            Some(1) => Err(log),
            code => panic!("exited with {code:?}: {log}"),
        }
    }
}

fn verify(user: &User, replay: &str) -> Value {
    let name = std::path::Path::new(replay).file_name().unwrap().to_str().unwrap();
    user.row(&format!("replay --headless .local/share/tiltlab/replays/{name}"))
}

#[test]
fn peers_with_different_settings_agree_though_one_is_killed() {
    let user = User::new();
    let (host, address) = Peer::host(&user, "pinball --players 4 --ticks 330 --set collision=grid");
    let port = address.rsplit(':').next().unwrap();
    let guest =
        |address: &str, extra| Peer::start(&user, &format!("join {address} {CODE} --ticks 330 {extra}"));
    let by_name = guest(&format!("localhost:{port}"), "--set preset=stock --input-delay 3");
    let (plain, mut victim) = (guest(&address, "--set kernel=scalar"), guest(&address, ""));
    victim.wait_to_hear("The match has started");
    // Past "go", where a silent guest is given up on sooner.
    std::thread::sleep(std::time::Duration::from_millis(2500));
    drop(victim);

    let rows = [host, by_name, plain].map(|peer| peer.finish().unwrap());
    for row in &rows {
        assert_eq!(
            (&row["ticks"], &row["hash"], &row["left"]),
            (&330.into(), &rows[0]["hash"], &rows[0]["left"])
        );
        assert_eq!(verify(&user, row["replay"].as_str().unwrap())["hash"], row["hash"]);
    }
    assert_eq!(rows[0]["left"].as_array().unwrap().iter().filter(|tick| tick.is_number()).count(), 1);
    assert!(rows[0]["rollbacks"].as_u64().unwrap() > 0);
}

#[test]
fn a_guest_keeps_its_replay_when_the_host_is_killed() {
    let user = User::new();
    let (mut host, address) = Peer::host(&user, "meadow --players 2 --ticks 6000");
    let guest = Peer::start(&user, &format!("join {address} {CODE}"));
    host.wait_to_hear("The match has started");
    std::thread::sleep(std::time::Duration::from_millis(2500));
    drop(host);
    let message = guest.finish().unwrap_err();
    assert!(message.contains("lost the connection to the host"), "{message}");
    assert!(verify(&user, message.trim().rsplit(" is ").next().unwrap())["ticks"].as_u64().unwrap() > 0);
}

#[test]
fn each_refusal_is_explained_and_the_host_waits_on() {
    let (user, other) = (User::new(), User::new());
    user.write("own.ron", STRAIGHT);
    let closed = UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let unanswered = Peer::start(&user, &format!("join {closed} {CODE}"));

    let (mut host, address) = Peer::host(&user, "own.ron --players 2 --ticks 150");
    let refusal = |arguments: String| Peer::start(&other, &arguments).finish().unwrap_err();
    assert!(refusal(format!("host meadow --bind {address}")).contains("the port is already in use"));
    assert!(refusal(format!("join {address} --code 1234-5678")).contains("wrong join code"));
    assert!(refusal(format!("join {address} {CODE}")).contains("does not have the level \"own.ron\""));
    other.write("own.ron", STRAIGHT.replace("-12", "-11"));
    assert!(refusal(format!("join {address} {CODE}")).contains("different version of the level \"own.ron\""));

    std::fs::create_dir(other.path("levels")).unwrap();
    other.write("levels/own.ron", STRAIGHT);
    let guest = Peer::start(&other, &format!("join {address} {CODE} --level levels/own.ron"));
    host.wait_to_hear("The match has started");
    assert!(refusal(format!("join {address} {CODE}")).contains("the lobby is full"));
    assert_eq!(guest.finish().unwrap()["hash"], host.finish().unwrap()["hash"]);
    assert!(unanswered.finish().unwrap_err().contains("is unreachable"));
}

#[test]
fn sparring_bots_are_peers_of_their_own() {
    let row = User::new().row("spar meadow --bots 7 --headless --bot --ticks 150");
    assert_eq!((&row["ticks"], &row["left"]), (&150.into(), &vec![Value::Null; 8].into()));
    assert!(row["rollbacks"].as_u64().unwrap() > 0);
}

#[test]
#[cfg(target_os = "linux")]
fn a_guest_in_a_window_rolls_its_own_ball_to_the_goal() {
    let user = User::new();
    user.write("straight.ron", STRAIGHT.replace("-12)", "-14), radius: 6"));
    let (mut host, address) = Peer::host(&user, "straight.ron --players 2");
    let desktop = crate::desktop::Desktop::open(&user, &format!("join {address} {CODE}"));
    host.wait_to_hear("The match has started");
    desktop.input("keydown Up");
    let row = host.finish().unwrap();
    assert_eq!(row["left"], Value::from(vec![Value::Null; 2]));

    let folder = user.path(".local/share/tiltlab/replays");
    let names =
        || std::fs::read_dir(&folder).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
    let guests = desktop.wait_for("the guest's replay", || names().find(|name| name.ends_with(".p2.replay")));
    let verified = verify(&user, &guests);
    assert_eq!((&verified["hash"], &verified["outcome"]), (&row["hash"], &"goal".into()));
    let (replay, _) = tiltlab_sim::Replay::open(folder.join(guests)).unwrap();
    assert!((0..replay.ticks()).any(|tick| replay.inputs(tick)[1].y == 127));
}

#[test]
#[cfg(target_os = "linux")]
fn no_socket_is_opened_until_asked() {
    use crate::desktop::Desktop;

    assert_eq!(Desktop::open(&User::new(), "play meadow").internet_sockets(), 0);
    assert_eq!(Desktop::open(&User::new(), "host meadow --bind 127.0.0.1:0").internet_sockets(), 1);
}

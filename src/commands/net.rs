//! `host`, `join` and `spar`.

use std::path::{Path, PathBuf};
use std::sync::mpsc;

use anyhow::{bail, ensure};
use serde_json::json;
use tiltlab_net::{Content, Ending, JoinCode, NotReady, Options, Peer, Record, Role, Shelf};
use tiltlab_sim::{Input, TICK_HZ};

use super::output::Output;
use crate::cli::{Hosting, Joining, PeerArgs};
use crate::net::{self, Online};
use crate::session::Script;
use crate::settings::{Assignment, Settings};
use crate::{folders, loading};

/// The most ticks that a headless host stays after its match, for its guests to hear how that ended.
const LINGER_TICKS: u32 = TICK_HZ;

pub fn host(hosting: Hosting, assignments: &[Assignment], output: Output) -> anyhow::Result<()> {
    let Hosting { level, players, bots, bind, code, peer } = hosting;
    ensure!(bots < players, "{players} players leave room for {} bots, not {bots}", players - 1);
    peer.check_display()?;
    let content = peer.headless_content(&level)?;
    let mut online =
        Online::host(&bind, code.unwrap_or_else(JoinCode::random), players, peer.options(assignments))?;
    (0..bots).for_each(|_| online.peer.add_bot());
    if let Some((addresses, code)) = &online.invitation {
        let addresses: Vec<_> = addresses.iter().map(ToString::to_string).collect();
        output.row(
            json!({ "addresses": addresses, "code": code.to_string() }),
            format_args!("Hosting at {} with the join code {code}", addresses.join(" and ")),
        )?;
    }
    online.starts_when_full = peer.ticks.is_some();
    lead(online, level, content, &peer, assignments, output)
}

pub fn spar(
    level: PathBuf,
    bots: u8,
    peer: PeerArgs,
    assignments: &[Assignment],
    output: Output,
) -> anyhow::Result<()> {
    peer.check_display()?;
    let content = peer.headless_content(&level)?;
    lead(Online::spar(bots, peer.options(assignments))?, level, content, &peer, assignments, output)
}

fn lead(
    mut online: Online,
    level: PathBuf,
    headless: Option<Content>,
    peer: &PeerArgs,
    assignments: &[Assignment],
    output: Output,
) -> anyhow::Result<()> {
    let Some(content) = headless else { return in_window(online, level, peer, assignments, output) };
    online.choose_level(content);
    let mut told = None;
    let record = play(&mut online, |host| {
        let Some(lobby) = host.lobby() else { return Ok(()) };
        let mismatch = lobby
            .members
            .iter()
            .find_map(|member| lobby.check_member(member).err().filter(NotReady::is_mismatch));
        if lobby.is_full() {
            // Whoever is not ready yet is waited for.
            _ = host.start();
        }
        if let Some(mismatch) = mismatch.as_ref().filter(|_| mismatch != told) {
            eprintln!("warning: {mismatch}");
        }
        told = mismatch;
        Ok(())
    })?;
    for _ in 0..LINGER_TICKS {
        if online
            .peer
            .lobby()
            .is_some_and(|lobby| lobby.members.iter().any(|member| member.role == Role::Guest))
        {
            online.peer.update(online.metronome.wait(), Input::default());
        }
    }
    conclude(&online.peer, &record, peer, output)
}

pub fn join(joining: Joining, assignments: &[Assignment], output: Output) -> anyhow::Result<()> {
    let Joining { address, code, level, peer } = joining;
    peer.check_display()?;
    level.as_deref().map(super::load).transpose()?;
    let mut online = Online::join(&address, &code, peer.options(assignments))?;
    // A refusal needs no window.
    while online.peer.lobby().is_none() {
        tick(&mut online);
        online.peer.failure().cloned().map_or(Ok(()), Err)?;
    }
    if !peer.headless {
        online.own_level = level;
        return in_window(online, loading::first_floor(), &peer, assignments, output);
    }
    let mut shelf = Shelf::new(level);
    let record = play(&mut online, |guest| {
        shelf.serve(guest);
        // This is the host's account of the lobby, so the host has heard of a mismatch too.
        match guest.lobby().map(|lobby| lobby.check_member(&lobby.members[usize::from(guest.me())])) {
            Some(Err(mismatch)) if mismatch.is_mismatch() => {
                bail!("{mismatch}. Name a copy of the host's with --level")
            }
            _ => Ok(()),
        }
    })?;
    conclude(&online.peer, &record, &peer, output)
}

impl PeerArgs {
    fn options(&self, assignments: &[Assignment]) -> Options {
        let &Self { bot, ticks, input_delay, .. } = self;
        let name = self.name.as_ref().map_or_else(net::default_name, Into::into);
        let method = super::with(Settings::default(), assignments).method();
        Options { name, input_delay, method, bot, ticks, ..Options::default() }
    }

    /// It is loaded before the port opens, since nothing would answer meanwhile. A window loads its own.
    fn headless_content(&self, level: &std::path::Path) -> anyhow::Result<Option<Content>> {
        self.headless.then(|| Ok(Content::from_loaded(level, super::load(level)?))).transpose()
    }

    fn is_short(&self, record: &Record) -> bool {
        self.ticks.is_some_and(|wanted| record.replay.ticks() < wanted)
    }

    fn check_display(&self) -> anyhow::Result<()> {
        ensure!(
            self.headless || super::play::has_display(),
            "there is no display to open a window on; --headless needs none"
        );
        Ok(())
    }
}

/// Reports the matches when the window has closed.
fn in_window(
    mut online: Online,
    level: PathBuf,
    peer: &PeerArgs,
    assignments: &[Assignment],
    output: Output,
) -> anyhow::Result<()> {
    let (send, records) = mpsc::channel();
    (online.records, online.plays_once) = (Some(send), peer.ticks.is_some());
    super::play::run(assignments, |world| {
        net::enter(world, online);
        loading::start(world, level, Script::BACKDROP);
    })?;
    records.try_iter().try_for_each(|record| match &record.ending {
        Ending::Desync(desync) => bail!("{desync}"),
        _ if peer.is_short(&record) => bail!("the match ended at tick {}", record.replay.ticks()),
        _ => report(&record, None, output),
    })
}

fn tick(online: &mut Online) {
    online.peer.update(online.metronome.wait(), Input::default());
    online.peer.take_news().iter().for_each(|news| eprintln!("{news}"));
}

/// Waits in the lobby, calling `tend` on each tick there, and plays one match.
fn play(
    online: &mut Online,
    mut tend: impl FnMut(&mut Peer) -> anyhow::Result<()>,
) -> anyhow::Result<Record> {
    // Ctrl-C says goodbye, so that the others need not wait, and keeps the replay.
    let (interrupt, interrupted) = mpsc::channel();
    ctrlc::set_handler(move || _ = interrupt.send(()))?;
    let mut started = false;
    loop {
        tick(online);
        interrupted.try_iter().for_each(|()| online.peer.leave());
        if let Some(record) = online.peer.take_record() {
            return Ok(record);
        }
        online.peer.failure().cloned().map_or(Ok(()), Err)?;
        ensure!(!online.peer.is_gone(), "interrupted");
        if online.peer.playing().is_none() {
            tend(&mut online.peer)?;
        } else if !std::mem::replace(&mut started, true) {
            eprintln!("The match has started");
        }
    }
}

/// Saves the match, and reports it or why it was not finished.
fn conclude(peer: &Peer, record: &Record, args: &PeerArgs, output: Output) -> anyhow::Result<()> {
    let saved =
        folders::replays().and_then(|folder| net::save(record, &crate::replays::ReplayFolder(folder)));
    let saved = saved.inspect_err(|error| eprintln!("warning: the replay was not saved: {error:#}")).ok();
    let kept = match &saved {
        Some((replay, Some(study))) => format!(". See {} and {}", study.display(), replay.display()),
        Some((replay, None)) => format!(". The replay so far is {}", replay.display()),
        None => String::new(),
    };
    let ticks = record.replay.ticks();
    match (&record.ending, peer.failure()) {
        (Ending::Desync(desync), _) => bail!("{desync}{kept}"),
        (Ending::Cut, Some(failure)) => bail!("{failure} after tick {ticks}{kept}"),
        (Ending::Cut, None) if peer.is_gone() => bail!("interrupted after tick {ticks}{kept}"),
        (Ending::Complete, _) if !args.is_short(record) => {
            report(record, saved.as_ref().map(|(replay, _)| &**replay), output)
        }
        _ => bail!("the host ended the match at tick {ticks}{kept}"),
    }
}

fn report(record: &Record, replay: Option<&Path>, output: Output) -> anyhow::Result<()> {
    let (ticks, hash, counts) = (record.replay.ticks(), record.replay.hash().to_string(), record.diagnostics);
    let replay = replay.map(Path::to_string_lossy);
    replay.iter().try_for_each(|replay| output.remark(format_args!("Saved {replay}")))?;
    output.remark(format_args!("Standings, by player number: {:?}", record.frame.standings()))?;
    output.row(
        json!({
            "ticks": ticks, "hash": hash, "rollbacks": counts.rollbacks, "stalls": counts.stalls,
            "player": record.me, "left": record.left, "standings": record.frame.standings(), "replay": replay,
        }),
        format_args!("{ticks} ticks with {} rollbacks, hash {hash}", counts.rollbacks),
    )
}

//! What is left of a match.

use std::fmt::{self, Write as _};
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use tiltlab_level::Source;
use tiltlab_sim::{Frame, Method, PHYSICS_VERSION, Replay, StateHash};

use crate::{Label, PROTOCOL_VERSION, RollbackDiagnostics};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    /// Played to its last tick.
    Complete,
    Desync(Desync),
    /// The host or this peer went, or the connection did.
    Cut,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Desync {
    /// The first that is known to differ.
    pub tick: u32,
    /// The last that is known to agree, if any.
    pub agreed: Option<u32>,
    pub guest: Label,
    pub guests_hash: StateHash,
    pub hosts_hash: StateHash,
}

impl fmt::Display for Desync {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { tick, agreed, guest, guests_hash, hosts_hash } = self;
        write!(f, "desync at tick {tick}: the host has hash {hosts_hash} and {guest} has {guests_hash}")?;
        agreed.map_or(Ok(()), |agreed| write!(f, "; they agreed at tick {agreed}"))
    }
}

/// One peer's account of a match, up to its last confirmed tick.
#[derive(Clone, Debug)]
pub struct Record {
    pub ending: Ending,
    pub names: Vec<Label>,
    /// This peer's player.
    pub me: u8,
    /// For each player, the first tick played without it.
    pub left: Vec<Option<u32>>,
    pub replay: Replay,
    pub source: Source,
    pub frame: Frame,
    /// Of every tick, from 0.
    pub hashes: Vec<StateHash>,
    pub method: Method,
    pub diagnostics: RollbackDiagnostics,
}

impl Record {
    /// After a desync, writes beside the saved `replay` what that lacks for a study, and gives the file's path.
    pub fn save_desync_report(&self, replay: &Path) -> io::Result<Option<PathBuf>> {
        let Ending::Desync(desync) = &self.ending else { return Ok(None) };
        let path = std::path::absolute(replay.with_extension("desync.txt"))?;
        let mut file = NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
        file.write_all(self.report(desync).as_bytes())?;
        file.persist(&path)?;
        Ok(Some(path))
    }

    fn report(&self, desync: &Desync) -> String {
        let Self { me, names, method, frame, source, .. } = self;
        let (release, arch, os) = (env!("CARGO_PKG_VERSION"), std::env::consts::ARCH, std::env::consts::OS);
        let mut report = format!(
            "{desync}\n\nplayer {me}, {}\ntiltlab {release} on {arch} {os}, protocol {PROTOCOL_VERSION}, physics \
             {PHYSICS_VERSION}\n{method:?}\nlevel {} {}\n\nLast confirmed {frame:#?}\n\ntick hash\n",
            names[usize::from(*me)],
            source.name(),
            source.hash(),
        );
        for (tick, hash) in self.hashes.iter().enumerate() {
            let _ = writeln!(report, "{tick} {hash}");
        }
        report
    }
}

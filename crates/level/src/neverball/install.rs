//! Finding the user's Neverball.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::files::{self, folder_of};

/// In bytes. A set file is a few dozen short lines.
const MAX_LIST: u64 = 1 << 20;

/// A series of levels, as Neverball's menu offers it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Set {
    pub title: String,
    pub description: String,
    /// At least one. Each was a file when the set was listed.
    pub levels: Vec<PathBuf>,
}

/// The sets of this machine's Neverball, in its menu's order. Empty if it is not installed.
pub fn installed_sets() -> Vec<Set> {
    sets_in(&data_folders())
}

/// The sets in these data folders. A file in an earlier folder hides one of the same name in a later.
pub fn sets_in(folders: &[PathBuf]) -> Vec<Set> {
    let listed = folders.iter().filter_map(|folder| lines(&folder.join("sets.txt"))).flatten();
    // Add-on sets are dropped into a folder without being listed.
    let entries = folders.iter().filter_map(|folder| fs::read_dir(folder).ok()).flatten();
    let names = entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
    let unlisted: BTreeSet<_> =
        names.filter(|name| name.starts_with("set-") && name.ends_with(".txt")).collect();
    let mut seen = BTreeSet::new();
    listed
        .chain(unlisted)
        .filter(|name| seen.insert(name.clone()))
        .filter_map(|name| set(folders, &name))
        .collect()
}

fn set(folders: &[PathBuf], name: &str) -> Option<Set> {
    let find = |name: &str| within(folders, name).find(|path| path.is_file());
    let lines = lines(&find(name)?)?;
    let [title, description, _id, _picture, _scores, levels @ ..] = &lines[..] else { return None };
    let levels: Vec<_> = levels.iter().filter_map(|level| find(level)).collect();
    (!levels.is_empty()).then(|| Set { title: title.clone(), description: super::prose(description), levels })
}

fn lines(path: &Path) -> Option<Vec<String>> {
    fs::metadata(path).ok().filter(|file| file.is_file() && file.len() <= MAX_LIST)?;
    Some(files::text(&fs::read(path).ok()?).lines().map(|line| line.trim().to_owned()).collect())
}

/// `name` in each folder, or nowhere if it would lead out of them.
fn within(folders: &[PathBuf], name: &str) -> impl Iterator<Item = PathBuf> {
    let plain = name.split(['/', '\\']).all(|part| !matches!(part, "" | "..") && !part.contains([':', '\0']));
    folders.iter().filter(move |_| plain).map(move |folder| folder.join(name))
}

/// The folders that exist, among those where Neverball keeps its data and its user's.
fn data_folders() -> Vec<PathBuf> {
    const IN_HOME: &[&str] = &[
        ".neverball",
        ".neverball-dev",
        ".local/share/neverball",
        ".var/app/org.neverball.Neverball/.neverball",
        "Documents/My Games/Neverball",
        "Documents/My Games/Neverball-dev",
        "Applications/Neverball.app/Contents/Resources/data",
        ".local/share/flatpak/app/org.neverball.Neverball/current/active/files/share/neverball",
    ];
    const ON_UNIX: &[&str] = &[
        "/usr/local/share/games/neverball",
        "/usr/local/share/neverball",
        "/usr/share/games/neverball",
        "/usr/share/neverball",
        "/usr/share/neverball/data",
        "/var/lib/flatpak/app/org.neverball.Neverball/current/active/files/share/neverball",
        "/Applications/Neverball.app/Contents/Resources/data",
    ];
    const ON_WINDOWS: &[(&str, &str)] = &[
        ("APPDATA", "Neverball"),
        ("ProgramFiles", "Neverball/data"),
        ("ProgramFiles(x86)", "Neverball/data"),
    ];

    let mut folders: Vec<PathBuf> = env::var_os("NEVERBALL_DATA").map(PathBuf::from).into_iter().collect();
    folders.extend(env::home_dir().iter().flat_map(|home| IN_HOME.iter().map(|folder| home.join(folder))));
    folders.extend(ON_UNIX.iter().map(PathBuf::from));
    folders.extend(
        ON_WINDOWS.iter().filter_map(|(base, folder)| Some(Path::new(&env::var_os(base)?).join(folder))),
    );
    folders.retain(|folder| folder.is_dir());
    folders
}

/// Where one level's images may be: in its own folder or one above it, or else in the installation.
#[derive(Default)]
pub struct Search {
    folders: Option<Vec<PathBuf>>,
}

impl Search {
    pub fn places(&mut self, level: &Path, name: &str) -> Vec<PathBuf> {
        let folders = self.folders.get_or_insert_with(|| {
            let level = fs::canonicalize(level).unwrap_or_else(|_| level.to_owned());
            level.ancestors().skip(1).map(Path::to_owned).chain(data_folders()).collect()
        });
        // Every place returned is watched for changes, so leave out those whose folder is not even there.
        within(folders, name).filter(|path| folder_of(path).is_dir()).collect()
    }
}

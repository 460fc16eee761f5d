//! Where the game keeps a player's files.

use std::path::PathBuf;

use anyhow::Context;
use directories::ProjectDirs;

pub fn settings_file() -> anyhow::Result<PathBuf> {
    Ok(project()?.config_dir().join("settings.ron"))
}

pub fn records_file() -> anyhow::Result<PathBuf> {
    Ok(project()?.data_dir().join("records.ron"))
}

pub fn replays() -> anyhow::Result<PathBuf> {
    Ok(project()?.data_dir().join("replays"))
}

pub fn profiles() -> anyhow::Result<PathBuf> {
    Ok(project()?.data_dir().join("profiles"))
}

fn project() -> anyhow::Result<ProjectDirs> {
    ProjectDirs::from("", "", "tiltlab").context("this user has no home folder")
}

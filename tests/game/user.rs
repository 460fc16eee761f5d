//! A user with an empty home folder.

use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub struct User(TempDir);

impl User {
    pub fn new() -> Self {
        Self(tempfile::Builder::new().prefix("дом 家 ").tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    /// Runs in the home folder, with no display. Arguments are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tiltlab"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path()).env("HOME", self.0.path());
        for variable in ["DISPLAY", "WAYLAND_DISPLAY", "XDG_CONFIG_HOME", "XDG_DATA_HOME"] {
            command.env_remove(variable);
        }
        command
    }

    /// The rows of a command that must succeed.
    pub fn rows(&self, arguments: &str) -> Vec<Value> {
        let output = self.command(arguments).arg("--json").output().unwrap();
        let log = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && !log.contains("ERROR"), "{arguments}: {log}");
        parse(&output)
    }

    pub fn row(&self, arguments: &str) -> Value {
        let [row] = self.rows(arguments).try_into().unwrap();
        row
    }

    /// The rows and the message of a command that must fail, without a panic.
    pub fn failure(&self, arguments: &str) -> (Vec<Value>, String) {
        let output = self.command(arguments).arg("--json").output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr).into_owned();
        assert!(matches!(output.status.code(), Some(1 | 2)), "{arguments}: {}: {message}", output.status);
        (parse(&output), message)
    }

    /// The picture and the counts of `shot`.
    pub fn shot(&self, arguments: &str) -> (image::RgbImage, Value) {
        let counts = self.row(&format!("shot {arguments} --size 480x270 --out shot.png"));
        (image::open(self.path("shot.png")).unwrap().into_rgb8(), counts)
    }
}

fn parse(output: &Output) -> Vec<Value> {
    str::from_utf8(&output.stdout).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// A floor whose goal lies straight ahead, past two bananas.
pub const STRAIGHT: &str = r##"Level(
    materials: { "floor": (color: "#2040ff") },
    elements: [
        Floor(at: (0, 0, -6), size: (12, 24), material: "floor"),
        Start(), Banana(at: (0, 0, -3)), Banana(at: (0, 0, -6)), Goal(at: (0, 0, -12)),
    ],
)"##;

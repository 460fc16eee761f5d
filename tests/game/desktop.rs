//! The game in a window on a private X server, with keys from `xdotool`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use crate::user::User;

pub const SIZE: (u32, u32) = (1280, 720);

/// Only a hang takes this long, even on a busy machine with no GPU.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

pub struct Desktop<'a> {
    user: &'a User,
    game: Process,
    display: String,
    _server: Process,
}

impl<'a> Desktop<'a> {
    /// Starts the game and waits for its window.
    pub fn open(user: &'a User, arguments: &str) -> Self {
        let desktop = Self::start(user, arguments);
        // With no window manager, nothing else gives the window the keyboard.
        desktop.wait_for("a window", || {
            desktop.try_input("search --onlyvisible --name tiltlab windowfocus").then_some(())
        });
        desktop
    }

    pub fn start(user: &'a User, arguments: &str) -> Self {
        let mut server = Command::new("Xvfb");
        server.args([
            "-displayfd",
            "1",
            "-noreset",
            "-nolisten",
            "tcp",
            "-screen",
            "0",
            &format!("{}x{}x24", SIZE.0, SIZE.1),
            "-fbdir",
        ]);
        let mut server =
            Process(server.arg(user.path("")).stdout(Stdio::piped()).spawn().expect("Xvfb is installed"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let display = format!(":{number}");
        let log = std::fs::File::create(user.path("log")).unwrap();
        let game = Process(user.command(arguments).env("DISPLAY", &display).stderr(log).spawn().unwrap());
        Self { user, game, display, _server: server }
    }

    /// Runs `xdotool`.
    pub fn input(&self, arguments: &str) {
        assert!(self.try_input(arguments), "xdotool {arguments}");
    }

    fn try_input(&self, arguments: &str) -> bool {
        let mut xdotool = Command::new("xdotool");
        xdotool
            .args(arguments.split(' '))
            .env("DISPLAY", &self.display)
            .output()
            .expect("xdotool is installed")
            .status
            .success()
    }

    /// Red, green and blue, from the server's frame buffer: a header, and then four bytes a pixel.
    pub fn pixel(&self, x: u32, y: u32) -> [u8; 3] {
        let screen = std::fs::read(self.user.path("Xvfb_screen0")).unwrap();
        let at = screen.len() - 4 * (SIZE.0 * (SIZE.1 - y) - x) as usize;
        [screen[at + 2], screen[at + 1], screen[at]]
    }

    /// The game's open TCP and UDP sockets.
    pub fn internet_sockets(&self) -> usize {
        let process = std::path::PathBuf::from(format!("/proc/{}", self.game.0.id()));
        let tables = ["tcp", "tcp6", "udp", "udp6"]
            .map(|table| std::fs::read_to_string(process.join("net").join(table)).unwrap_or_default())
            .concat();
        let inodes = tables.lines().filter_map(|row| row.split_whitespace().nth(9));
        let sockets: Vec<_> =
            inodes.map(|inode| std::path::PathBuf::from(format!("socket:[{inode}]"))).collect();
        let files =
            process.join("fd").read_dir().unwrap().filter_map(|file| file.ok()?.path().read_link().ok());
        files.filter(|file| sockets.contains(file)).count()
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.user.path("log")).unwrap()
    }

    pub fn wait_for<T>(&self, what: &str, found: impl FnMut() -> Option<T>) -> T {
        poll(found).unwrap_or_else(|| panic!("waited in vain for {what}; the game said:\n{}", self.log()))
    }

    pub fn wait_for_pixel(&self, what: &str, (x, y): (u32, u32), wanted: impl Fn([u8; 3]) -> bool) {
        self.wait_for(what, || wanted(self.pixel(x, y)).then_some(()));
    }

    pub fn wait_for_exit(&mut self) -> ExitStatus {
        poll(|| self.game.0.try_wait().unwrap()).expect("the game quits")
    }
}

fn poll<T>(mut found: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    let tries = std::iter::repeat_with(|| std::thread::sleep(Duration::from_millis(100)));
    tries.take_while(|()| start.elapsed() < PATIENCE).find_map(|()| found())
}

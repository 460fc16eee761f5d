//! The built game, as a user meets it: on the command line and in a real window.

mod commands;
mod desktop;
mod net;
mod profiler;
mod user;
mod window;

//! Whole games on a fake clock, over a network that exists only in memory.

mod hostile;
mod joining;
mod matches;
mod party;
mod screen;
mod sockets;

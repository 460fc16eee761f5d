//! Frame timings and the DebugWindow, for any Bevy app

//! Bevy plugins that make frames cheaper

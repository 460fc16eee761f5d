//! Keeps a guest on the same tick as the host, so that they share the rollbacks evenly.

use std::time::Duration;

use tiltlab_sim::TICK_HZ;

use crate::PREDICTION_WINDOW;

/// The weight of the latest estimate. Jitter averages out over about a third of a second.
const RESPONSE: f32 = 0.05;
/// In ticks: a lead that is left alone.
const SLACK: f32 = 2.0;
/// A lead of `n` ticks is worked off by one tick in every `URGENCY / n`.
const URGENCY: f32 = 24.0;

#[derive(Default)]
pub struct Pace {
    /// In ticks, over the host.
    lead: f32,
    since_correction: f32,
}

impl Pace {
    pub fn observe(&mut self, hosts_tick: u32, ping: Duration, own_tick: u32) {
        let under_way = ping.as_secs_f32() / 2.0 * TICK_HZ as f32;
        let most = PREDICTION_WINDOW as f32;
        let lead = ((i64::from(own_tick) - i64::from(hosts_tick)) as f32 - under_way).clamp(-most, most);
        self.lead += (lead - self.lead) * RESPONSE;
    }

    /// How many ticks to play in this update: now and then none, or two.
    pub fn ticks_due(&mut self) -> u32 {
        self.since_correction += 1.0;
        if self.lead.abs() < SLACK || self.since_correction * self.lead.abs() < URGENCY {
            return 1;
        }
        let ticks = if self.lead > 0.0 { 0 } else { 2 };
        self.lead -= self.lead.signum();
        self.since_correction = 0.0;
        ticks
    }
}

//! Every input that a peer knows. It only grows, so nothing that arrives later can change what was confirmed.

use tiltlab_sim::Input;

use crate::message::Span;

/// The most of one player's inputs in a datagram, and of everyone's together.
const MAX_SPAN: usize = 64;
const MAX_INPUTS: usize = 336;

/// For each player, the input of each tick from 0. [`Input::ABSENT`] closes a list, and holds from there on.
pub(crate) struct Ledger(Vec<Vec<Input>>);

impl Ledger {
    pub fn new(players: usize) -> Self {
        Self(vec![Vec::new(); players])
    }

    fn list(&self, player: u8) -> &[Input] {
        &self.0[usize::from(player)]
    }

    pub fn push(&mut self, player: u8, input: Input) {
        if self.left_at(player).is_none() {
            self.0[usize::from(player)].push(input);
        }
    }

    /// Adds what `span` has straight after the known inputs, for ticks before `limit`.
    pub fn extend(&mut self, player: u8, span: &Span<Input>, limit: u32) {
        let length = self.list(player).len();
        let Some(known) = length.checked_sub(span.first as usize) else { return };
        for &input in span.values.iter().skip(known).take((limit as usize).saturating_sub(length)) {
            self.push(player, input);
        }
    }

    /// From tick `first`, or empty at the end of the list if that is sooner.
    pub fn since(&self, player: u8, first: u32) -> Span<Input> {
        let list = self.list(player);
        let first = first.min(list.len() as u32);
        let most = MAX_SPAN.min(MAX_INPUTS / self.0.len());
        Span { first, values: list[first as usize..].iter().take(most).copied().collect() }
    }

    pub fn lengths(&self) -> Vec<u32> {
        self.0.iter().map(|list| list.len() as u32).collect()
    }

    pub fn left_at(&self, player: u8) -> Option<u32> {
        let list = self.list(player);
        (list.last() == Some(&Input::ABSENT)).then(|| list.len() as u32 - 1)
    }

    pub fn get(&self, player: u8, tick: u32) -> Option<Input> {
        self.list(player).get(tick as usize).copied().or(self.left_at(player).map(|_| Input::ABSENT))
    }

    /// The first tick for which this player's input is not known.
    pub fn reach(&self, player: u8) -> u32 {
        self.left_at(player).map_or(self.list(player).len() as u32, |_| u32::MAX)
    }

    /// The first tick for which someone's input is not known.
    pub fn common_reach(&self) -> u32 {
        self.players().map(|player| self.reach(player)).min().unwrap_or(0)
    }

    pub fn players(&self) -> std::ops::Range<u8> {
        0..self.0.len() as u8
    }
}

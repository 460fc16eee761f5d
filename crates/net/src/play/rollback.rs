//! The predicted run. GGRS guesses the inputs that have not come, notices wrong guesses, and says when to save,
//! restore and step.

use std::time::Duration;

use ggrs::{GgrsError, GgrsRequest, P2PSession, PlayerType, SessionBuilder, SessionState};
use tiltlab_sim::{Input, Simulation, Snapshot};

use super::feed::Feed;
use super::ledger::Ledger;
use super::view::View;
use crate::PREDICTION_WINDOW;

/// The link decides who has gone, so GGRS must never.
const NEVER: Duration = Duration::from_secs(1 << 30);

struct Types;

impl ggrs::Config for Types {
    type Input = Input;
    type InputPredictor = ggrs::PredictRepeatLast;
    /// With sparse saving only the newest snapshot is ever restored, so it is kept outside GGRS's ring.
    type State = ();
    type Address = u8;
}

pub struct Rollback {
    session: P2PSession<Types>,
    feed: Feed,
    /// For each player, how many inputs GGRS has, and the last of them.
    fed: Vec<(u32, Input)>,
    pub simulation: Simulation,
    snapshot: Snapshot,
    /// The tick and hash of the last snapshot, which had only known inputs behind it.
    #[cfg(test)]
    pub settled: (u32, tiltlab_sim::StateHash),
}

impl Rollback {
    pub fn new(simulation: Simulation) -> Self {
        let (players, feed) = (simulation.setup().players, Feed::default());
        let mut session = start(players, feed.clone()).expect("GGRS takes 2 to 8 remote players");
        while session.current_state() != SessionState::Running {
            session.poll_remote_clients();
        }
        Self {
            session,
            feed,
            fed: vec![Default::default(); players.into()],
            snapshot: simulation.snapshot(),
            #[cfg(test)]
            settled: (0, simulation.hash()),
            simulation,
        }
    }

    /// Corrects the past if need be, and plays one tick more. Gives the number of ticks played again, or `None` if
    /// the prediction window is used up.
    pub fn advance(&mut self, ledger: &Ledger, view: &mut View) -> Option<u32> {
        let tick = self.simulation.tick();
        if tick.saturating_sub(ledger.common_reach()) >= PREDICTION_WINDOW {
            return None;
        }
        let players = self.fed.len();
        for (player, (count, last)) in ledger.players().zip(&mut self.fed) {
            while let Some(input) = ledger.get(player, *count).filter(|_| *count <= tick) {
                self.feed.input((player, players), *count, *last, input);
                (*count, *last) = (*count + 1, input);
            }
        }

        let mut depth = 0;
        for request in self.session.advance_frame().expect("the session is running, and has no local player")
        {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    self.snapshot = self.simulation.snapshot();
                    cell.save(frame, None, None);
                    #[cfg(test)]
                    {
                        self.settled = (self.simulation.tick(), self.simulation.hash());
                    }
                }
                GgrsRequest::LoadGameState { .. } => {
                    self.simulation.restore(&self.snapshot);
                    depth += tick - self.simulation.tick();
                    view.rewind(self.simulation.tick());
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    if depth > 0 && self.simulation.tick() == tick {
                        view.correct(&self.simulation);
                    }
                    self.simulation.step(&inputs.iter().map(|&(input, _)| input).collect::<Vec<_>>());
                    view.note_predicted(self.simulation.tick(), self.simulation.events());
                }
            }
        }
        view.advance(&self.simulation);
        Some(depth)
    }
}

fn start(players: u8, feed: Feed) -> Result<P2PSession<Types>, GgrsError> {
    let builder = SessionBuilder::new()
        .with_num_players(players.into())?
        // GGRS counts from the last known input, not from the first unknown one.
        .with_max_prediction_window(PREDICTION_WINDOW as usize + 1)
        .with_sparse_saving_mode(true)
        .with_disconnect_timeout(NEVER)
        .with_disconnect_notify_delay(NEVER);
    (0..players)
        .try_fold(builder, |builder, player| builder.add_player(PlayerType::Remote(player), player.into()))?
        .start_p2p_session(feed)
}

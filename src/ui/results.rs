//! The card that sums up a run: a floor's time and score, a race's standings, or a golf scorecard.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_egui::egui::{Align2, Color32};
use tiltlab_level::Mode;
use tiltlab_sim::{Frame, Outcome};

use super::card::{Line, card};
use super::paint::{Brush, GREEN, RED, WHITE, YELLOW};
use super::scorecard::scorecard;
use super::words::{self, player_color, player_name};
use crate::course::{Course, Hole, Round, Step};
use crate::loading::CurrentLevel;
use crate::messages::t;
use crate::records::{Records, Verdict};
use crate::session::Session;

/// At the left, so that the middle is left to the monkey.
const PLACE: (Align2, [f32; 2]) = (Align2::LEFT_TOP, [40.0, 270.0]);
const WIDTH: f32 = 400.0;

#[derive(SystemParam)]
pub struct Results<'w> {
    pub current: Res<'w, CurrentLevel>,
    pub course: Option<Res<'w, Course>>,
    pub round: Option<Res<'w, Round>>,
    records: Res<'w, Records>,
    verdict: Option<Res<'w, Verdict>>,
}

pub fn line(name: String, value: impl ToString) -> Line {
    [(WHITE, name), (YELLOW, value.to_string())]
}

fn remark(color: Color32, text: String) -> Line {
    [(color, text), (color, String::new())]
}

/// Best first. `name` and `left` tell of each player.
pub fn standings(frame: &Frame, name: impl Fn(usize) -> String, left: impl Fn(usize) -> bool) -> Vec<Line> {
    let lines = (1..).zip(frame.standings()).map(|(place, index)| {
        let (index, player) = (usize::from(index), &frame.players[usize::from(index)]);
        let finished = matches!(player.outcome, Some((Outcome::Goal, _)));
        let mut result =
            if left(index) && !finished { t!("result.left") } else { words::result(frame, player) };
        if player.race.is_none() && frame.golf.is_none() {
            result = t!("result.with_score", result = result, score = player.score);
        }
        [(player_color(index), format!("{place}  {}", name(index))), (WHITE, result)]
    });
    lines.collect()
}

/// A level's records, with those that a run has just set marked.
pub fn bests(current: &CurrentLevel, records: &Records, verdict: Option<Verdict>) -> Vec<Line> {
    let Some(best) = records.best(&current.source) else { return Vec::new() };
    let (verdict, number) = (verdict.unwrap_or_default(), |number: u32| number.to_string());
    let all = [
        (t!("result.best_time"), best.ticks.map(words::time), verdict.best_time),
        (t!("result.best_lap"), best.lap.map(words::time), verdict.best_lap),
        (t!("result.best_score"), best.score.map(number), verdict.best_score),
        (t!("result.fewest_strokes"), best.strokes.map(number), verdict.best_strokes),
    ];
    all.into_iter().filter_map(|(name, value, is_new)| Some(record(name, value?, is_new))).collect()
}

fn record(name: String, value: impl ToString, is_new: bool) -> Line {
    if is_new {
        [(GREEN, t!("result.new_record", name = name)), (GREEN, value.to_string())]
    } else {
        line(name, value)
    }
}

impl Results<'_> {
    pub fn show(&self, screen: &Brush, session: &Session) {
        let (frame, level, people) = (&session.latest().frame, self.current.level(), session.script.people());
        let (mut place, mut lines) = (PLACE, Vec::new());
        match (level.mode, &frame.players[..]) {
            (Mode::Golf, _) => {
                place.1[1] += {
                    let alone = [Hole::of(level, frame)];
                    let (played, holes) =
                        self.round.as_ref().map_or((&alone[..], 1), |round| (&round.card, round.holes.len()));
                    scorecard(screen, PLACE, played, holes, people)
                }
            }
            (_, [player]) => {
                if let Some((Outcome::Goal, clock)) = player.outcome {
                    lines.push(line(t!("result.time"), words::time(clock)));
                }
                lines.extend([
                    line(t!("result.bananas"), player.bananas),
                    line(t!("hud.score"), player.score),
                ]);
            }
            _ => lines = standings(frame, |player| player_name(player, people), |_| false),
        }
        place.1[1] += card(screen, place, WIDTH, &lines);
        card(screen, place, WIDTH, &[self.records(), self.course(session)].concat());
    }

    fn records(&self) -> Vec<Line> {
        let verdict = self.verdict.as_deref().copied();
        let mut lines = bests(&self.current, &self.records, verdict);
        if let Some(round) = self.round.as_ref().filter(|round| round.next_hole().is_none()) {
            let best = self.records.round();
            lines.extend(best.map(|best| record(t!("result.round_best"), best, round.verdict.best_strokes)));
        }
        let verdicts =
            [verdict, self.course.as_ref().map(|it| it.verdict), self.round.as_ref().map(|it| it.verdict)];
        let reason = verdicts.into_iter().find_map(|verdict| verdict?.ineligible);
        lines.extend(reason.map(|reason| remark(Color32::LIGHT_BLUE, reason.text())));
        lines
    }

    fn course(&self, session: &Session) -> Vec<Line> {
        let Some((course, step)) = self.course.as_ref().and_then(|it| Some((it, it.step_after(session)?)))
        else {
            return Vec::new();
        };
        let (now, before) = (&course.progress, &course.before);
        let skipped = now.floor.saturating_sub(before.floor + 1);
        let best = self.records.course(&course.name);
        let lines = [
            (skipped > 0).then(|| [(GREEN, t!("result.skipped")), (GREEN, skipped.to_string())]),
            (now.lives > before.lives).then(|| remark(GREEN, t!("result.extra_life"))),
            Some(line(t!("result.course_score"), now.score)),
            best.map(|best| {
                record(t!("result.course_best"), best.score, course.verdict.best_score && now.lives > 0)
            }),
            (step == Step::Continue).then(|| remark(RED, t!("result.continue_costs"))),
        ];
        lines.into_iter().flatten().collect()
    }
}

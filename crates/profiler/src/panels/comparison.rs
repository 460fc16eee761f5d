//! Draws what comparisons found, for an app's Compare panel.

use bevy_egui::egui::{Align2, Color32, Painter, Rangef, Rect, RichText, Sense, Ui, vec2};

use crate::widgets::{self, BAD, FAINT, GOOD, LINE, SMALL, TEXT, WARNING, milliseconds};
use crate::{Estimate, FrameLog, Outcome, Side, percentile};

const COLUMN_WIDTH: f32 = 96.0;

/// An interval that reaches this share of the baseline each way says little.
const VAGUE: f64 = 0.1;

fn color(estimate: &Estimate) -> Color32 {
    match (estimate.is_measurable(), estimate.difference() < 0.0) {
        (false, _) => FAINT,
        (true, true) => GOOD,
        (true, false) => BAD,
    }
}

/// How ours did.
fn in_words(estimate: &Estimate) -> String {
    let (ratio, word) = if estimate.ratio() > 1.0 {
        (estimate.ratio(), "faster")
    } else {
        (1.0 / estimate.ratio(), "slower")
    };
    match ratio {
        _ if !estimate.is_measurable() => "no difference".into(),
        ..10.0 => format!("{ratio:.2}× {word}"),
        ..10_000.0 => format!("{ratio:.0}× {word}"),
        _ => word.into(),
    }
}

/// One outcome in full.
pub fn show_outcome(ui: &mut Ui, outcome: &Outcome, log: &FrameLog) {
    let ([baseline, ours], frame) = (&outcome.names, outcome.frame());
    widgets::heading(ui, &format!("{ours} against {baseline}"));
    let (headline, ink) = match frame.is_measurable() {
        true => (format!("Frames are {}", in_words(&frame)), color(&frame)),
        false => ("No measurable difference".into(), TEXT),
    };
    ui.label(RichText::new(headline).size(20.0).color(ink));
    let [low, high] = frame.interval().map(|share| 100.0 * share.max(-1.0));
    let change = 100.0 * frame.difference() / frame.baseline;
    ui.label(format!("Frame time {change:+.1}%. With 99% confidence, from {low:+.1}% to {high:+.1}%."));
    if !frame.is_measurable() && frame.margin > VAGUE * frame.baseline {
        ui.colored_label(WARNING, "That could hide a large change. Try a longer test or a quieter machine.");
    }
    match outcome.hashes_matched {
        Some(true) => widgets::verdict(
            ui,
            true,
            format_args!("The state hashes matched in all {} pairs of blocks", outcome.pairs()),
        ),
        Some(false) => {
            widgets::verdict(ui, false, "The state hashes differed: the two sides did not play alike")
        }
        None => widgets::hint(ui, "State hashes are unavailable."),
    }
    widgets::verdict(ui, true, "Each side was in force before and after each of its blocks");

    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        // Where the names are assignments, their values tell them apart.
        let [a, b] = [baseline, ours].map(|name| name.rsplit('=').next().unwrap_or(name));
        widgets::row(ui, FAINT, "A frame", &[a, b, ""], COLUMN_WIDTH);
        let parts = log.parts().filter_map(|(part, name, color)| Some((name, color, outcome.part(part)?)));
        for (name, ink, estimate) in [("whole frame", Color32::WHITE, frame)].into_iter().chain(parts) {
            let figures = [milliseconds(estimate.baseline), milliseconds(estimate.ours), String::new()];
            let (response, cells) = widgets::row(ui, ink, name, &figures, COLUMN_WIDTH);
            ui.painter().text(
                cells[2].right_center(),
                Align2::RIGHT_CENTER,
                in_words(&estimate),
                SMALL,
                color(&estimate),
            );
            response.on_hover_text(format!(
                "{} ± {}",
                milliseconds(estimate.difference()),
                milliseconds(estimate.margin)
            ));
        }
        let [slow_a, slow_b] =
            [Side::Baseline, Side::Ours].map(|side| milliseconds(percentile(outcome.times(side), 99)));
        widgets::row(ui, TEXT, "p99 frame", &[slow_a, slow_b, String::new()], COLUMN_WIDTH);

        ui.add_space(6.0);
        widgets::row(ui, FAINT, "Counters that differ, at one tick", &[a, b], COLUMN_WIDTH);
        let [before, after] = &outcome.counters;
        let only_after = after.iter().filter(|(name, _)| before.iter().all(|(other, _)| other != name));
        let mut equal = 0;
        for (name, _) in before.iter().chain(only_after) {
            let values = [before, after]
                .map(|side| side.iter().find(|(other, _)| other == name).map_or("", |(_, value)| value));
            if values[0] == values[1] {
                equal += 1;
            } else {
                widgets::row(ui, TEXT, name, &values, COLUMN_WIDTH);
            }
        }
        widgets::hint(ui, format!("{equal} more are the same on both sides."));
    });
}

/// A bar for each outcome: the time that ours saves in a frame. Clicking one chooses it.
pub fn show_worth(ui: &mut Ui, outcomes: &[Outcome], chosen: &mut usize) {
    widgets::heading(ui, "What each saves in a frame");
    let estimates: Vec<_> = outcomes.iter().map(Outcome::frame).collect();
    // One noisy outcome's whiskers must not shrink every bar, so they are cut off.
    let ends = estimates.iter().flat_map(|found| {
        let margin = found.margin.min(found.difference().abs());
        [-found.difference() - margin, margin - found.difference()]
    });
    let (least, most) = ends.fold((-1e-3, 1e-3), |(least, most), end| (end.min(least), end.max(most)));
    let (response, painter) = widgets::chart(ui, 20.0 * outcomes.len() as f32, Sense::click());
    let across = Rangef::new(response.rect.left() + 136.0, response.rect.right() - 140.0);
    let x =
        |saved: f64| across.min + across.span() * ((saved - least) / (most - least)).clamp(0.0, 1.0) as f32;
    for (index, (outcome, estimate)) in outcomes.iter().zip(&estimates).enumerate() {
        let row = Rect::from_min_size(
            response.rect.min + vec2(0.0, 20.0 * index as f32),
            vec2(response.rect.width(), 20.0),
        );
        if response.clicked() && response.interact_pointer_pos().is_some_and(|at| row.contains(at)) {
            *chosen = index;
        }
        if *chosen == index {
            painter.rect_filled(row, 0.0, LINE);
        }
        painter.text(row.left_center() + vec2(4.0, 0.0), Align2::LEFT_CENTER, &outcome.names[1], SMALL, TEXT);
        bar(&painter, row, estimate, x);
        let text = match estimate.is_measurable() {
            true => format!("{}, {}", milliseconds(-estimate.difference()), in_words(estimate)),
            false => "no measurable difference".into(),
        };
        painter.text(row.right_center() - vec2(4.0, 0.0), Align2::RIGHT_CENTER, text, SMALL, color(estimate));
    }
    painter.vline(x(0.0), response.rect.y_range(), (1.0, FAINT));
    widgets::hint(ui, "Whiskers are 99% intervals. Click a row for its details.");
}

fn bar(painter: &Painter, row: Rect, estimate: &Estimate, x: impl Fn(f64) -> f32) {
    let (saved, middle) = (-estimate.difference(), row.center().y);
    let across = Rangef::new(x(saved.min(0.0)), x(saved.max(0.0)));
    painter.rect_filled(
        Rect::from_x_y_ranges(across, middle - 6.0..=middle + 6.0),
        0.0,
        color(estimate).gamma_multiply(0.7),
    );
    let ends = [x(saved - estimate.margin), x(saved + estimate.margin)];
    painter.hline(ends[0]..=ends[1], middle, (1.0, Color32::WHITE));
    for end in ends {
        painter.vline(end, middle - 3.0..=middle + 3.0, (1.0, Color32::WHITE));
    }
}

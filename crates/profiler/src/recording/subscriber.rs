//! The two ways to hear of spans: as the process's subscriber, or as a layer in Bevy's.

use std::fmt::{Debug, Write};
use std::num::NonZeroU32;

use bevy::log::BoxedLayer;
use bevy::log::tracing::field::{Field, Visit};
use bevy::log::tracing::span::{Attributes, Id, Record};
use bevy::log::tracing::subscriber::Interest;
use bevy::log::tracing::{Event, Level, Metadata, Subscriber};
use bevy::log::tracing_subscriber::filter::LevelFilter;
use bevy::log::tracing_subscriber::layer::Context;
use bevy::log::tracing_subscriber::util::SubscriberInitExt;
use bevy::log::tracing_subscriber::{EnvFilter, Layer, Registry, fmt};
use bevy::prelude::*;

use super::{Kind, ScopeName};

/// Bevy's spans that outlast frames, repeat the one around them, or are bookkeeping too brief to see.
const IGNORED: [&str; 11] = [
    "bevy_app",
    "winit event_handler",
    "update",
    "main app",
    "sub app",
    "main_render_schedule",
    "camera_schedule",
    "multithreaded executor",
    "check_conditions",
    "par_for_each",
    "RenderContextState::apply",
];

/// Libraries that open a span for nearly every call.
const CHATTY: [&str; 3] = ["wgpu", "egui", "epaint"];

/// Records spans, and prints the log messages that `filter` and `RUST_LOG` allow. Neither affects spans.
///
/// Call it before making the app, in place of `LogPlugin`. Only the first call has an effect.
pub fn install_subscriber(filter: &str) {
    let filter = format!("{filter},{}", std::env::var(EnvFilter::DEFAULT_ENV).unwrap_or_default());
    let log = fmt().with_env_filter(EnvFilter::builder().parse_lossy(filter)).with_writer(std::io::stderr);
    _ = Recorder { log: log.finish() }.try_init();
}

/// For `LogPlugin::custom_layer`, when other layers such as Tracy's must hear of the spans too. It costs more
/// than [`install_subscriber`], and gets nothing unless the log's level is `info`.
pub fn layer(_: &mut App) -> Option<BoxedLayer> {
    Some(Box::new(RecorderLayer))
}

fn is_wanted(span: &Metadata) -> bool {
    let is_chatty = CHATTY.iter().any(|library| span.target().starts_with(library));
    *span.level() <= Level::INFO && !IGNORED.contains(&span.name()) && !is_chatty
}

fn name_of(span: &Attributes) -> ScopeName {
    let (kind, field) = match span.metadata().name() {
        "system" => (Kind::System, "name"),
        "system_commands" => (Kind::Commands, "name"),
        "schedule" => (Kind::Schedule, "name"),
        "" => (Kind::Span, "message"),
        name => return ScopeName::new(Kind::Span, name),
    };
    let mut reader = FieldReader { field, text: String::new() };
    span.record(&mut reader);
    ScopeName::new(kind, &reader.text)
}

struct FieldReader {
    field: &'static str,
    text: String,
}

impl Visit for FieldReader {
    fn record_str(&mut self, field: &Field, value: &str) {
        self.record_debug(field, &format_args!("{value}"));
    }

    fn record_debug(&mut self, field: &Field, value: &dyn Debug) {
        if field.name() == self.field {
            _ = write!(self.text, "{value:?}");
        }
    }
}

/// A span's id is its name, so entering one looks nothing up. Only events reach the log.
struct Recorder<S> {
    log: S,
}

fn name_in(id: &Id) -> ScopeName {
    ScopeName(NonZeroU32::try_from(id.into_non_zero_u64()).expect("ids are made from names"))
}

impl<S: Subscriber> Subscriber for Recorder<S> {
    fn register_callsite(&self, site: &'static Metadata<'static>) -> Interest {
        match site.is_span() {
            true if is_wanted(site) => Interest::always(),
            true => Interest::never(),
            false => self.log.register_callsite(site),
        }
    }

    fn enabled(&self, site: &Metadata) -> bool {
        if site.is_span() { is_wanted(site) } else { self.log.enabled(site) }
    }

    fn max_level_hint(&self) -> Option<LevelFilter> {
        Some(self.log.max_level_hint()?.max(LevelFilter::INFO))
    }

    fn new_span(&self, span: &Attributes) -> Id {
        Id::from_non_zero_u64(name_of(span).0.into())
    }

    fn record(&self, _: &Id, _: &Record) {}

    fn record_follows_from(&self, _: &Id, _: &Id) {}

    fn event(&self, event: &Event) {
        self.log.event(event);
    }

    fn enter(&self, id: &Id) {
        super::enter(name_in(id));
    }

    fn exit(&self, id: &Id) {
        super::exit(name_in(id));
    }
}

struct RecorderLayer;

fn stored_name(id: &Id, context: Context<Registry>) -> Option<ScopeName> {
    context.span(id)?.extensions().get().copied()
}

impl Layer<Registry> for RecorderLayer {
    fn on_new_span(&self, span: &Attributes, id: &Id, context: Context<Registry>) {
        if let Some(stored) = context.span(id).filter(|_| is_wanted(span.metadata())) {
            stored.extensions_mut().insert(name_of(span));
        }
    }

    fn on_enter(&self, id: &Id, context: Context<Registry>) {
        if let Some(name) = stored_name(id, context) {
            super::enter(name);
        }
    }

    fn on_exit(&self, id: &Id, context: Context<Registry>) {
        if let Some(name) = stored_name(id, context) {
            super::exit(name);
        }
    }
}

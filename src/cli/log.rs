//! `--verbose`, and the caps that a report names.

use super::terminal::Escaping;
use std::sync::{Arc, Mutex, PoisonError};
use tracing::field::Field;
use tracing::{Event, Subscriber};
use tracing_subscriber::Layer;
use tracing_subscriber::filter::filter_fn;
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::layer::{Context, SubscriberExt};

/// The messages of the events with the target [`scoopc::ir::CAP`], without repeats.
#[derive(Clone, Default)]
pub struct Caps(Arc<Mutex<Vec<String>>>);

impl Caps {
    pub fn reached(&self) -> Vec<String> {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }
}

impl<S: Subscriber> Layer<S> for Caps {
    fn on_event(&self, event: &Event, _: Context<S>) {
        event.record(&mut |_: &Field, value: &dyn std::fmt::Debug| {
            let (mut caps, message) = (
                self.0.lock().unwrap_or_else(PoisonError::into_inner),
                format!("{value:?}"),
            );
            if !caps.contains(&message) {
                caps.push(message);
            }
        });
    }
}

pub fn start(is_verbose: bool) -> Caps {
    let caps = Caps::default();
    let log = tracing_subscriber::fmt::layer()
        .with_writer(|| Escaping(std::io::stderr()))
        .with_timer(tracing_subscriber::fmt::time::uptime())
        .with_span_events(FmtSpan::CLOSE)
        .with_level(false)
        .with_target(false);
    let subscriber = tracing_subscriber::registry()
        .with(
            caps.clone()
                .with_filter(filter_fn(|it| it.target() == scoopc::ir::CAP)),
        )
        .with(log.with_filter(filter_fn(move |_| is_verbose)));
    tracing::subscriber::set_global_default(subscriber).ok();
    caps
}

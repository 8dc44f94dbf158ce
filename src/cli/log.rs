//! `--verbose`.

use super::terminal::Escaping;
use tracing_subscriber::fmt::format::FmtSpan;

pub fn start() {
    let subscriber = tracing_subscriber::fmt()
        .with_writer(|| Escaping(std::io::stderr()))
        .with_timer(tracing_subscriber::fmt::time::uptime())
        .with_span_events(FmtSpan::CLOSE)
        .with_max_level(tracing::Level::TRACE)
        .with_level(false)
        .with_target(false)
        .finish();
    tracing::subscriber::set_global_default(subscriber).ok();
}

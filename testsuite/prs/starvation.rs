//! Waits beside a process that runs for ever.

use crate::support::Scratch;

const OTHERS: &str = "
    proc beat() { beat(); }
    async proc heartbeat() { beat(); }
    async proc breed() { breed(); }
    async proc fetch() { skip; }
    async proc take() { sync fetch; }
    proc serve() { fetch(); sync fetch; serve(); }
    proc starve() { if (*) { fetch(); } sync fetch; starve(); }";

#[test]
fn a_sync_that_never_ends_is_a_deadlock_and_a_return_is_none() {
    for (main, status) in [
        ("heartbeat(); if (*) { fetch(); } sync fetch;", 1),
        ("heartbeat(); fetch(); sync fetch;", 0),
        ("heartbeat(); sync heartbeat;", 1),
        ("breed(); sync breed;", 1),
        ("while (*) { heartbeat(); breed(); }", 0),
        ("take(); beat();", 1),
        ("take(); fetch(); beat();", 0),
        ("heartbeat(); serve();", 0),
        ("heartbeat(); starve();", 1),
    ] {
        let text = format!("service S {{ proc main() {{ {main} }} {OTHERS} }}");
        let scratch = Scratch::with(&[("s.svc", &text)]);
        assert_eq!(scratch.run("check %/s.svc").status, status, "{main}");
        if status == 1 {
            let ran = scratch.run("check %/s.svc --engine explicit --depth 12");
            assert!(
                ran.stdout.contains("to sync with"),
                "{main}: {}",
                ran.stdout
            );
        }
    }
}

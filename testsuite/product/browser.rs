//! The pages in Chromium. These tests are ignored unless asked for, which `.ci/run` does where it is installed.

use crate::support::Scratch;
use serde_json::{Value, json};
use std::process::Command;

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --dump-dom";

const HELPERS: &str = r##"
    const all = selector => [...document.querySelectorAll(selector)];
    const text = selector => document.querySelector(selector).textContent;
    const press = (...keys) => keys.forEach(key => document.dispatchEvent(new KeyboardEvent("keydown", {key})));
    function isInView(selector) {
      const [inner, outer] = [selector, "#drawing"].map(it => document.querySelector(it).getBoundingClientRect());
      return inner.left >= outer.left && inner.right <= outer.right && inner.top >= outer.top && inner.bottom <= outer.bottom;
    }
"##;

/// Opens `a.html` with this end of its address, and gives what the script returns.
fn in_browser(scratch: &Scratch, fragment: &str, width: u32, script: &str) -> Value {
    let probe = format!(
        "<script>{{ {HELPERS}; document.body.textContent = encodeURIComponent(JSON.stringify((() => {{ {script} }})())); }}</script>"
    );
    scratch.write("probe.html", &(scratch.read("a.html") + &probe));
    let is_root = Command::new("id").arg("-u").output().unwrap().stdout == b"0\n";
    let mut browser = Command::new("chromium");
    browser
        .args(FLAGS.split_whitespace())
        .args(is_root.then_some("--no-sandbox"));
    browser
        .arg(format!("--window-size={width},800"))
        .arg(format!(
            "--user-data-dir={}",
            scratch.path("profile").display()
        ));
    browser.arg(format!(
        "file://{}{fragment}",
        scratch.path("probe.html").display()
    ));
    let page = String::from_utf8(browser.output().unwrap().stdout).unwrap();
    let body = page
        .split("<body>")
        .nth(1)
        .and_then(|rest| rest.split('<').next())
        .unwrap();
    let body = percent_encoding::percent_decode_str(body)
        .decode_utf8()
        .unwrap();
    serde_json::from_str(&body).unwrap_or_else(|_| panic!("the script has failed: {script}"))
}

fn page_of(command: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.run(&format!("{command} --html %/a.html"));
    scratch
}

#[test]
#[ignore = "needs chromium"]
fn keys_step_and_scroll_and_markup_stays_text() {
    let filler = "// more\n".repeat(40);
    let source = format!(
        "#include <assert.h>\nint x;\nint main(void) {{\n  x = 7; // </script><img src=x>\n  assert(x < 5);\n}}\n{filler}"
    );
    let scratch = Scratch::with(&[("a.c", &source)]);
    scratch.run("check %/a.c --html %/a.html");
    let script = r##"
        press("Home");
        const first = [location.hash, text("#details table"), text(".source .current"), all("img").length];
        const pane = document.querySelector(".source"), top = pane.scrollTop;
        press("PageDown");
        const hasScrolled = pane.scrollTop > top;
        press("ArrowDown");
        return [first, hasScrolled, location.hash, text(".finding").includes("x is 7")];
    "##;
    let first = json!(["#step-1", "x0→7", "4  x = 7; // </script><img src=x>", 0]);
    assert_eq!(
        in_browser(&scratch, "", 1200, script),
        json!([first, true, "#step-2", true])
    );
}

#[test]
#[ignore = "needs chromium"]
fn the_address_names_a_step_that_is_in_view_and_a_long_cycle_is_readable() {
    let scratch = page_of("check examples/philosophers -D seats=30 -D one_fork_at_a_time=True");
    let script = r##"return [location.hash, isInView(".row.current .card")]"##;
    assert_eq!(
        in_browser(&scratch, "#step-70", 500, script),
        json!(["#step-70", true])
    );
    let script = r##"
        const boxes = all(".waits text").map(label => label.getBoundingClientRect());
        const isReadable = boxes.every((box, index) => box.height >= 11 && (!index || box.top >= boxes[index - 1].bottom));
        return [isInView(".row.current .card"), isReadable, all(".waits .cycle").length, all(".finding ol > li").length >= 30];
    "##;
    assert_eq!(
        in_browser(&scratch, "", 1400, script),
        json!([true, true, 30, true])
    );
}

#[test]
#[ignore = "needs chromium"]
fn services_have_no_arrows_and_a_loop_is_bracketed() {
    let scratch = page_of("check examples/services/paper --compare-net");
    let script = r##"return [all(".lanes b").map(it => it.textContent), all(".arrow").length, text("#report").includes("The Petri net has")]"##;
    assert_eq!(
        in_browser(&scratch, "", 1200, script),
        json!([["main", "a", "b"], 0, true])
    );
    let scratch = page_of(
        "check examples/nets/cache.spec --init invalid=2 --property ltl --ltl 'F G {invalid >= 2}'",
    );
    let script =
        r##"return [all(".loop .row").length > 0, text("#report").includes("formula: F G")]"##;
    assert_eq!(in_browser(&scratch, "", 1200, script), json!([true, true]));
}

#[test]
#[ignore = "needs chromium"]
fn a_graph_shows_contents_and_its_edges_can_be_followed() {
    let scratch = page_of("explore examples/tutorial/scoop");
    let script = r##"
        press("1");
        const second = location.hash;
        document.querySelector("#details .from button").click();
        const back = location.hash;
        document.querySelector(".node.failing").dispatchEvent(new Event("click", {bubbles: true}));
        return [second, back, all(".transition .label").length === data.edges.length, text("#details h2").includes("fails"), text("#details pre").includes("left = 0")];
    "##;
    assert_eq!(
        in_browser(&scratch, "", 1200, script),
        json!(["#state-1", "#state-0", true, true, true])
    );
}

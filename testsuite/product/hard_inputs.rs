//! Files as people save them, and inputs past the limits.

use crate::FAULTY;
use crate::support::Scratch;
use std::path::Path;

#[test]
fn line_ends_marks_and_encodings_change_no_report() {
    for (input, flags) in FAULTY
        .into_iter()
        .filter(|&(input, _)| Path::new(input).is_file())
    {
        let scratch = Scratch::new();
        let text = std::fs::read_to_string(input).unwrap();
        let name = input.rsplit('/').next().unwrap();
        let windows = format!("\u{feff}{}\r\n\r\n", text.replace('\n', "\r\n"));
        let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let [clean, others @ ..] = [
            text.clone().into_bytes(),
            windows.into_bytes(),
            utf16,
            text.replace('\n', "\r").into_bytes(),
        ]
        .map(|bytes| {
            std::fs::write(scratch.path(name), bytes).unwrap();
            scratch.json(&format!("check %/{name} {flags} --jobs 1"))["trace"].take()
        });
        assert!(others.iter().all(|trace| *trace == clean), "{input}");
    }
}

#[test]
fn deep_nesting_is_refused() {
    let nested = |open: &str, middle: &str, close: &str| {
        open.repeat(200_000) + middle + &close.repeat(200_000)
    };
    let in_main = |body: String| format!("int x; int main(void) {{ {body}; }}");
    let inputs = [
        (
            "a.e",
            format!(
                "class A create make feature make do print ({}) end end",
                nested("(", "1", ")")
            ),
        ),
        ("a.c", in_main(nested("(", "1", ")"))),
        ("a.c", in_main(nested("{", "", "}"))),
        ("a.c", in_main(nested("!", "x", ""))),
        ("a.c", in_main(nested("x = ", "1", ""))),
        ("a.c", in_main(nested("if (x) ", "x++", ""))),
        ("a.c", in_main(format!("int {}", nested("*", "p", "")))),
        (
            "a.svc",
            format!(
                "service A {{ proc main() {{ {} }} }}",
                nested("if (*) {", "", "}")
            ),
        ),
        ("a.lmn", nested("{", "a", "}") + "."),
        ("a.lmn", nested("f(", "a", ")") + "."),
        ("a.pnml", nested("<page>", "", "</page>")),
        ("a.prs", format!("init: {}", nested("(", "a", ")"))),
        ("a.yml", nested("[", "", "]")),
    ];
    for (name, text) in inputs {
        let ran = Scratch::with(&[(name, &text)]).run(&format!("check %/{name}"));
        assert_eq!(ran.status, 2, "{}", &text[..40]);
        assert!(
            ran.stderr.len() < 20_000,
            "{}: a diagnostic of {} bytes",
            &text[..40],
            ran.stderr.len()
        );
    }
}

#[test]
fn a_file_past_the_limit_of_size_is_refused() {
    let scratch = Scratch::new();
    for ending in ["e", "c", "ir", "tts", "pnml", "svc", "prs", "lmn"] {
        std::fs::File::create(scratch.path(&format!("a.{ending}")))
            .unwrap()
            .set_len(1 << 32)
            .unwrap();
        let ran = scratch.run(&format!("check %/a.{ending}"));
        assert!(
            ran.status == 2 && ran.stderr.contains("64 MiB"),
            "{ending}: {}",
            ran.stderr
        );
    }
}

#[test]
fn macros_that_multiply_are_refused() {
    let doublings: String = (1..40)
        .map(|level| format!("#define M{level} M{0} M{0}\n", level - 1))
        .collect();
    let ran = Scratch::with(&[(
        "a.c",
        &format!("#define M0 x++;\n{doublings}int x; int main(void) {{ M39 }}"),
    )])
    .run("check %/a.c");
    assert!(
        ran.status == 2 && ran.stderr.contains("64 MiB"),
        "{}",
        ran.stderr
    );
}

#[test]
fn a_failed_compile_leaves_the_earlier_file() {
    let scratch = Scratch::with(&[
        ("a.c", "int main(void) { return missing; }"),
        ("a.ir", "earlier"),
    ]);
    assert_eq!(scratch.run("compile %/a.c --to ir -o %/a.ir").status, 2);
    assert_eq!(scratch.read("a.ir"), "earlier");
}

#[test]
fn a_call_into_an_unknown_lmntal_module_is_an_error() {
    let status = |text: &str| {
        let ran = Scratch::with(&[("a.lmn", text)]).run("check %/a.lmn --property deadlock");
        (
            ran.status,
            ran.stderr.contains("there is no module `table`"),
        )
    };
    assert_eq!(status("table.find(1, R), got(R). a. a :- a."), (2, true));
    assert_eq!(status("a. a :- a, {table.use}."), (2, true));
    assert_eq!(
        status("table.row(1). table.row(X) :- table.row(X)."),
        (0, false)
    );
}

#[test]
fn the_ir_of_c_is_the_same_each_time() {
    let compile = || {
        Scratch::new()
            .run("compile examples/c/transfer.c --to ir")
            .stdout
    };
    assert!(compile().contains("pthread.h"));
    assert_eq!(compile(), compile());
}

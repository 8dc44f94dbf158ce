//! Outputs harm no source and tell no old news, and users' text stays text.

use crate::support::Scratch;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

const SAFE: &str = "int main(void) { return 0; }\n";

#[test]
fn no_output_replaces_a_source() {
    let main = "#include \"table.inc\"\nint main(void) { return N; }\n";
    let files = [
        ("main.c", main),
        ("helper.c", SAFE),
        ("table.inc", "enum { N };\n"),
        ("piped", SAFE),
    ];
    let scratch = Scratch::with(&files);
    std::fs::hard_link(scratch.path("main.c"), scratch.path("twin.html")).unwrap();
    for line in [
        "check --html %/helper.c %/main.c",
        "check %/main.c --sarif %/table.inc",
        "check %/main.c --html %/twin.html",
        "check %/main.c --evidence %/helper.c",
        "explore %/main.c --graph %/helper.c",
        "compile %/main.c --to ir -o %/helper.c",
    ] {
        let ran = scratch.run(line);
        assert!(
            ran.status == 2 && ran.stderr.contains("cannot write"),
            "{line}: {}",
            ran.stderr
        );
    }
    let mut from_pipe = scratch.command("check - --from c --html %/piped");
    from_pipe.stdin(std::fs::File::open(scratch.path("piped")).unwrap());
    assert_eq!(from_pipe.output().unwrap().status.code(), Some(2));
    for (name, text) in files {
        assert_eq!(scratch.read(name), text);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn an_input_whose_name_is_not_utf_8_is_kept() {
    let scratch = Scratch::new();
    let path = scratch.path("").join(OsStr::from_bytes(b"caf\xe9"));
    std::fs::write(&path, SAFE).unwrap();
    let ran = scratch
        .command("check --from c --html")
        .args([&path, &path])
        .output();
    assert_eq!(ran.unwrap().status.code(), Some(2));
    assert_eq!(std::fs::read_to_string(path).unwrap(), SAFE);
}

#[test]
fn no_earlier_safe_outlives_a_check_that_fails() {
    let scratch = Scratch::with(&[("a.c", SAFE)]);
    let check = "check %/a.c --html %/a.html --sarif %/a.sarif";
    let says = |verdict: &str| {
        ["a.html", "a.sarif"].map(|name| {
            scratch
                .read(name)
                .contains(&format!("\"verdict\":\"{verdict}\""))
        })
    };
    assert_eq!((scratch.run(check).status, says("safe")), (0, [true; 2]));
    scratch.write("a.c", "int main(void) { return missing; }");
    assert_eq!((scratch.run(check).status, says("unknown")), (2, [true; 2]));
}

#[test]
fn control_characters_do_not_reach_the_terminal() {
    let failing = "#include <assert.h>\nint main(void) { assert(!\"\x1b[2J\u{9b}\"); }\n";
    let scratch = Scratch::with(&[
        ("\x1b]0;title\x07\nsafe.c", failing),
        (
            "wrong.c",
            "int main(void) { return missing; } // \x1b[2J \u{202e}\n",
        ),
        ("a.lmn", "'\x1b[2J'.\n"),
    ]);
    for (line, status) in [
        ("check '%/\x1b]0;title\x07\nsafe.c' --verbose", 1),
        ("check %/wrong.c", 2),
        ("check %/a.lmn --property deadlock", 1),
        ("check '%/\x1b[2J.c'", 2),
    ] {
        let ran = scratch.run(line);
        let shown = format!("{}{}", ran.stdout, ran.stderr);
        assert_eq!(ran.status, status, "{shown}");
        assert!(shown.contains("\\u{1b}"), "{shown}");
        assert!(
            !shown.contains(['\x1b', '\x07', '\u{9b}', '\u{202e}']),
            "{shown:?}"
        );
        assert!(!ran.stdout.contains("\nsafe"), "{shown}");
    }
}

#[test]
fn a_macro_cannot_name_a_file_of_options() {
    let scratch = Scratch::with(&[("a.c", SAFE), ("options=1", "X -include /nowhere.h")]);
    let ran = scratch.run("check %/a.c -D @%/options");
    assert!(
        ran.status == 2 && ran.stderr.contains("not the name of a macro"),
        "{}",
        ran.stderr
    );
    assert_eq!(scratch.run("check %/a.c -D 'TWICE(x)=x+x'").status, 0);
}

#[test]
fn links_to_a_folder_itself_are_followed_no_further() {
    let scratch = Scratch::with(&[("app.e", "class APP create make feature make do end end")]);
    for name in ["here", "there"] {
        std::os::unix::fs::symlink(".", scratch.path(name)).unwrap();
    }
    assert_eq!(scratch.run("check %/ --timeout 60").status, 0);
}

//! C as its projects build it: flags, further units, entries, and functions without a definition.

use crate::support::Scratch;
use serde_json::{Value, json};

const MAIN: &str = "#include <assert.h>\n#include \"../config.h\"\n#include <count.h>\n\
    int main(void) { assert(count() == WANTED); }\n";

/// Only `main.c` and two of the others make the program.
fn project() -> Scratch {
    let scratch = Scratch::with(&[
        ("config.h", "#define WANTED 3\n"),
        ("app/main.c", MAIN),
        ("include/count.h", "int count(void);\n"),
        (
            "lib/count.c",
            "int made_step(void);\nint count(void) { return START + made_step(); }\n",
        ),
        (
            "lib/step.c",
            "#define MAKE(name) int made_##name(void) { return 1; }\nMAKE(step)\n",
        ),
        ("lib/broken.c", "#include \"generated.h\"\n"),
        (
            "other/main.c",
            "int count(void) { return 0; }\nint main(void) {}\n",
        ),
    ]);
    let folder = scratch.path("lib");
    let commands = json!([
        {"directory": folder, "file": "../app/main.c", "command": "cc -I ../include -MF made -o made -c ../app/main.c; touch made"},
        {"directory": folder, "file": "count.c", "arguments": ["cc", "-DSTART=2", "-fplugin=absent.so", "-c", "count.c"]},
        {"directory": folder, "file": "step.c", "command": "cc -c step.c"},
        {"directory": folder, "file": "broken.c", "command": "cc -c broken.c"},
        {"directory": folder, "file": "../other/main.c", "command": "cc -c ../other/main.c"},
    ]);
    scratch.write("compile_commands.json", &commands.to_string());
    scratch
}

#[test]
fn compile_commands_give_the_flags_and_the_units_and_are_not_run() {
    let scratch = project();
    let report = scratch.json("check %/app/main.c --compile-commands %/");
    assert_eq!(report["verdict"], "safe");
    let units = report["assumptions"].to_string();
    assert!(units.contains("count.c") && units.contains("step.c") && !units.contains("main.c"));
    assert!(!scratch.path("lib/made").exists());
    let changed =
        scratch.json("check %/app/main.c --compile-commands %/ --cflags '-USTART -DSTART=1'");
    assert_eq!(changed["kind"], "assertion");
}

#[test]
fn two_units_that_could_define_a_symbol_are_an_error() {
    let scratch = project();
    scratch.write("lib/broken.c", "int count(void) { return 3; }\n");
    let ran = scratch.run("check %/app/main.c --compile-commands %/");
    assert!(ran.status == 2 && ran.stderr.contains("`count` is defined in two files"));
    assert_eq!(
        scratch
            .run("check %/app/main.c %/lib/broken.c --compile-commands %/")
            .status,
        0
    );
}

#[test]
fn a_folder_of_c_is_an_input() {
    let scratch = project();
    scratch.write("lib/broken.c", "");
    let line = "check %/app %/lib --cflags '-O2 -Wall -I%/include -D START=2 -lm'";
    assert_eq!(scratch.json(line)["verdict"], "safe");
}

#[test]
fn flags_that_change_the_language_are_followed_or_refused() {
    let scratch = Scratch::with(&[(
        "a.c",
        "int big = 2147483647;\nint main(void) { return big + 1 > 0; }\n",
    )]);
    assert_eq!(scratch.json("check %/a.c")["kind"], "overflow");
    assert_eq!(
        scratch.json("check %/a.c --cflags -fwrapv")["verdict"],
        "safe"
    );
    let ran = scratch.run("check %/a.c --cflags -funsigned-char");
    assert!(ran.status == 2 && ran.stderr.contains("-funsigned-char"));
}

#[test]
fn several_entries_run_side_by_side() {
    let text = "int total;\nstatic void add(void) { total++; }\nint share(int parts) { return total / parts; }\n";
    let scratch = Scratch::with(&[("a.c", text)]);
    let kind = |entries: &str| scratch.json(&format!("check %/a.c {entries}"))["kind"].clone();
    assert_eq!(kind("--entry add"), Value::Null);
    assert_eq!(kind("--entry add --entry add"), "data-race");
    assert_eq!(kind("--entry share"), "overflow");
    assert!(scratch.run("check %/a.c").stderr.contains("--entry"));
}

#[test]
fn what_lies_past_an_undefined_function_is_only_possible() {
    let text = "#include <assert.h>\nint set_up(void), goes_on = GOES_ON;\nvoid tear_down(void);\n\
        int main(void) {\n  set_up();\n  assert(goes_on);\n  tear_down();\n}\n";
    let scratch = Scratch::with(&[("a.c", text)]);
    let report = scratch.json("check %/a.c -D GOES_ON=0");
    assert_eq!(report["verdict"], "unknown");
    assert!(
        report["reason"]
            .as_str()
            .unwrap()
            .contains("assertion is possible")
    );
    assert_eq!(
        report["trace"].as_array().unwrap().last().unwrap()["line"],
        6
    );
    let listed = report["undefined_functions"].as_array().unwrap().iter();
    let listed = Vec::from_iter(
        listed.map(|it| (it["name"].as_str().unwrap(), it["line"].as_u64().unwrap())),
    );
    assert_eq!(listed, [("set_up", 5), ("tear_down", 7)]);
    assert_eq!(scratch.run("run %/a.c -D GOES_ON=1").status, 3);

    let found = scratch.run("check %/a.c -D GOES_ON=0 --stub set_up");
    assert!(found.status == 1 && found.stdout.contains("touch nothing: `set_up`"));
    assert_eq!(
        scratch.run("check %/a.c -D GOES_ON=1 --stub set_up").status,
        3
    );
    let proved = scratch.run("check %/a.c -D GOES_ON=1 --stub all");
    assert!(proved.status == 0 && proved.stdout.contains("`set_up`, `tear_down`"));
}

#[test]
fn a_name_that_nothing_reaches_changes_no_verdict() {
    let text = "#include <pthread.h>\nvoid *work(void *cell) { return *(void **)cell; }\n\
        void unused(void) { int atexit = 0; }\n\
        int main(void) { pthread_t thread; void *cell = 0; pthread_create(&thread, 0, work, &cell); if (cell) reach_error(); }\n";
    assert_eq!(
        Scratch::with(&[("a.c", text)]).json("check %/a.c")["verdict"],
        "safe"
    );
}

#[test]
fn a_program_reads_only_what_it_is_given_and_changes_nothing() {
    let text = "#include <assert.h>\n#include <stdio.h>\nint main(int count, char **words) {\n\
        FILE *file = fopen(PATH, \"r+\");\nassert(!file || fgetc(file) == 'a');\n\
        if (file) fputs(\"changed\", file), fclose(file), remove(PATH);\n}\n";
    let scratch = Scratch::with(&[("a.c", text), ("data", "b")]);
    let check = |rest: &str| scratch.json(&format!("check %/a.c {rest}"));
    assert_eq!(check("-D PATH=words[1] -- %/data")["kind"], "assertion");
    scratch.write("data", "a");
    let report = check("-D PATH=words[1] -- %/data");
    assert!(report["verdict"] == "safe" && report["assumptions"].to_string().contains("data"));
    assert_eq!(scratch.read("data"), "a");
    let report = check("-D 'PATH=\"/etc/passwd\"' --");
    assert!(
        report["reason"]
            .as_str()
            .unwrap()
            .contains("not below the working folder")
    );
}

/// A function is compiled only once a program uses it.
#[test]
fn every_function_of_the_library_compiles() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("frontends/c/library");
    let files = [folder.join("system"), folder]
        .into_iter()
        .flat_map(|it| it.read_dir().unwrap());
    let texts =
        Vec::from_iter(files.filter_map(|it| std::fs::read_to_string(it.unwrap().path()).ok()));
    let name = |line: &str| {
        let (head, _) = line.split_once('(').filter(|_| line.contains(") {"))?;
        let is_public = line.starts_with(char::is_lowercase)
            && !line.starts_with("static")
            && !head.contains(['{', '=']);
        let name = head.rsplit([' ', '*']).next()?;
        (is_public && !name.starts_with("__scoopc_")).then(|| name.to_owned())
    };
    let names = Vec::from_iter(texts.iter().flat_map(|text| text.lines()).filter_map(name));
    assert!(names.len() > 500);
    let text = format!(
        "void *all[] = {{{}}};\nint main(void) {{ return !all[0]; }}\n",
        names.join(", ")
    );
    let scratch = Scratch::with(&[("all.c", &text)]);
    for model in ["lp64", "ilp32"] {
        let ran = scratch.run(&format!("compile %/all.c --to ir --data-model {model}"));
        assert_eq!((ran.status, &ran.stderr[..]), (0, ""));
        assert!(!ran.stdout.contains("undefined-call"));
    }
}

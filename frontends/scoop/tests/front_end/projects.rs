//! Roots, constants from the command line, and `.ecf` files.

use crate::*;

const ECF: &str = r#"<?xml version="1.0"?>
<system xmlns="http://www.eiffel.com/developers/xml/configuration-1-20-0" name="app">
  <target name="common" abstract="true">
    <variable name="SOURCES" value="src"/>
    <file_rule><exclude>/old$</exclude></file_rule>
    <library name="base" location="$ISE_LIBRARY\library\base\base.ecf"/>
    <library name="shared" location="${SHARED}\shared.ecf"/>
    <cluster name="src" location=".\$(SOURCES)\" recursive="true"/>
    <cluster name="windows" location="absent">
      <condition><platform value="windows"/></condition>
    </cluster>
  </target>
  <target name="first" extends="common"><root class="APP" feature="make"/></target>
  <target name="second" extends="first"><root class="APP" feature="other"/></target>
</system>"#;

const LIBRARY: &str = r#"<system library_target="shared">
  <target name="shared"><cluster name="all" location="."/></target>
</system>"#;

fn project(ecf: &str, target: Option<&str>) -> Result<Program, String> {
    let files = [
        ("app/app.ecf", ecf),
        (
            "app/src/deep/app.e",
            "class APP create make, other feature make do (create {TOOL}).work end other do end end",
        ),
        ("app/src/old/app.e", "excluded by a file rule"),
        ("shared/shared.ecf", LIBRARY),
        ("shared/tool.e", "class TOOL feature work do end end"),
        ("shared/unused.e", "never parsed"),
    ];
    compile(
        &files,
        &Options {
            target_name: target.map(Into::into),
            ..Options::default()
        },
    )
}

fn compiled_routines(program: &Program) -> Vec<&str> {
    let routines = program.procs.values().filter_map(|proc| proc.routine);
    routines
        .map(|routine| program.routines[routine].name.as_str())
        .collect()
}

#[test]
fn an_ecf_chooses_the_files_and_the_root() {
    assert_eq!(
        compiled_routines(&project(ECF, None).unwrap()),
        ["APP.make", "TOOL.work"]
    );
    assert_eq!(
        compiled_routines(&project(ECF, Some("second")).unwrap()),
        ["APP.other"]
    );
}

#[test]
fn faults_in_an_ecf_are_located() {
    assert_refused(
        project(ECF, Some("third")),
        "the targets are: common, first, second",
    );
    for (right, wrong, expected) in [
        (
            "$(SOURCES)",
            "$(SAUCES)",
            "app.ecf:8:5: the variable `SAUCES` has no value",
        ),
        (
            "windows\"/>",
            "unix\"/>",
            "app.ecf:9:5: the cluster's folder app/absent does not exist",
        ),
        ("/old$", "(", "app.ecf:5:16: invalid regular expression"),
        ("</file_rule>", "", "app.ecf:12:3: malformed XML"),
        (
            "\"APP\"",
            "\"MAIN\"",
            "app.ecf:13:41: the root class MAIN is not in the system",
        ),
        (
            "<file_rule>",
            "<clusters/><file_rule>",
            "app.ecf:5:5: `target` has no element `clusters`",
        ),
        (
            "recursive=",
            "recurse=",
            "`cluster` has no attribute `recurse`",
        ),
        (
            "<file_rule>",
            r#"<setting name="msil_generation" value="true"/><file_rule>"#,
            "is not supported",
        ),
        (
            r#"extends="common""#,
            r#"extends="common" extends_location="other.ecf""#,
            "app.ecf:13:3: this extends a target of app/other.ecf, which cannot be read",
        ),
        ("<file_rule>", &"<a>".repeat(100_000), "nest over"),
    ] {
        assert_refused(project(&ECF.replace(right, wrong), None), expected);
    }
    let cyclic = ECF.replace("abstract=\"true\"", "extends=\"second\"");
    assert_refused(project(&cyclic, Some("first")), "extends itself");
}

#[test]
fn the_root_is_the_one_class_that_nothing_creates() {
    let helper = " class HELPER create make feature make do end end";
    let program = compile_text(&(root("local h: HELPER do create h.make end") + helper)).unwrap();
    assert_eq!(compiled_routines(&program), ["APP.make", "HELPER.make"]);

    let ambiguous = root("do end") + helper;
    assert_refused(compile_text(&ambiguous), "any of APP.make, HELPER.make");
    let named = |root: &str| {
        compile(
            &[("app/a.e", &ambiguous)],
            &Options {
                root: Some(root.into()),
                ..Options::default()
            },
        )
    };
    assert_eq!(
        compiled_routines(&named("helper").unwrap()),
        ["HELPER.make"]
    );
    assert_refused(named("APP.start"), "no creation procedure `start`");
}

#[test]
fn absent_input_is_refused() {
    assert_refused(
        compile(&[("app/notes.txt", "")], &Options::default()),
        "no Eiffel classes in app",
    );
    assert_refused(compile(&[], &Options::default()), "cannot read app");
    assert_refused(compile_text(""), "no class can be the root");
}

#[test]
fn constants_can_be_overridden() {
    let text = root("do print (size) end size: INTEGER = 5 unused: INTEGER = 1");
    let with = |name: &str, value: &str| {
        let options = Options {
            defines: vec![(name.into(), value.into())],
            ..Options::default()
        };
        compile(&[("app/a.e", &text)], &options)
    };
    for name in ["size", "APP.Size"] {
        let constants = with(name, "-7").unwrap().constants;
        assert_eq!(
            constants,
            [scoopc_ir::Constant {
                name: "APP.size".into(),
                value: -7
            }]
        );
    }
    assert_refused(with("sise", "1"), "no constant attribute");
    assert_refused(with("size", "True"), "expected INTEGER_32");
    assert_refused(with("size", "size"), "must be a manifest constant");
}

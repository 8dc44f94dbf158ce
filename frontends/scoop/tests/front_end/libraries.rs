//! Which class a name stands for, as an `.ecf` decides it.

use crate::*;

const APP: &str = "class APP create make feature make do (create {TOOL}).work end end";

fn ecf(version: u32, target: &str) -> String {
    let format = format!("http://www.eiffel.com/developers/xml/configuration-1-{version}-0");
    format!(
        r#"<system xmlns="{format}" library_target="t"><target name="t">{target}</target></system>"#
    )
}

fn project(target: &str, app: &str) -> Result<Program, String> {
    let own =
        format!(r#"<root class="APP" feature="make"/><cluster name="app" location="."/>{target}"#);
    let heir = ecf(22, "").replace(
        r#" name="t""#,
        r#" name="t" extends_location="../old/lib.ecf""#,
    );
    let (own, library) = (
        ecf(22, &own),
        ecf(22, r#"<cluster name="all" location="."/>"#),
    );
    let files = [
        ("app/app.ecf", &*own),
        ("app/app.e", app),
        ("old/lib.ecf", &library),
        (
            "old/tool.e",
            "class TOOL feature work do old_way end old_way do end end",
        ),
        (
            "old/user.e",
            "class USER feature work do (create {TOOL}).work end end",
        ),
        ("new/lib.ecf", &library),
        (
            "new/tool.e",
            "class TOOL feature work do new_way end new_way do end end",
        ),
        (
            "moved/lib.ecf",
            r#"<redirection location="../new/lib.ecf"/>"#,
        ),
        ("heir/lib.ecf", &heir),
        ("base/base.ecf", &library),
        ("base/any.e", "the kernel is always the embedded one"),
        ("base/cell.e", "class CELL [G] feature real_only do end end"),
        ("base/tool.e", "class TOOL feature work do end end"),
    ];
    compile(&files, &Options::default())
}

#[track_caller]
fn assert_takes(way: &str, target: &str, app: &str) {
    let program = project(target, app).unwrap();
    let names = program.procs.values().map(|proc| proc.name.as_str());
    assert_eq!(
        Vec::from_iter(names.filter(|name| name.ends_with("_way"))),
        [format!("TOOL.{way}_way")],
        "{target}"
    );
}

#[test]
fn conditions_choose_the_cluster() {
    for (condition, way) in [
        (
            r#"<custom name="mode" value="big*" match="wildcard"/>"#,
            "new",
        ),
        (r#"<custom name="mode" value="big*"/>"#, "old"),
        (r#"<custom name="mode" value="BIG_ONE"/>"#, "old"),
        (
            r#"<custom name="mode" value="BIG_ONE" match="case-insensitive"/>"#,
            "new",
        ),
        (
            r#"<custom name="mode" excluded_value="^b.*e$" match="regexp"/>"#,
            "old",
        ),
        (r#"<version type="compiler" min="16.05.0.0"/>"#, "new"),
        (r#"<version type="compiler" max="7.3.0.0"/>"#, "old"),
        (r#"<void_safety value="none"/>"#, "old"),
    ] {
        let target = format!(
            r#"<variable name="mode" value="big_one"/><cluster name="old" location="../old"/>
            <override name="new" location="../new"><condition>{condition}</condition></override>"#
        );
        assert_takes(way, &target, APP);
    }
}

#[test]
fn libraries_are_seen_by_their_new_names() {
    let old = r#"<library name="old" location="../old/lib.ecf" prefix="OLD_"/>"#;
    let renamed = r#"<library name="new" location="../moved/lib.ecf"><renaming old_name="TOOL" new_name="GADGET"/></library>"#;
    let both = format!(r#"{old}{renamed}<mapping old_name="THING" new_name="GADGET"/>"#);
    for (class, way) in [
        ("OLD_TOOL", "old"),
        ("OLD_USER", "old"),
        ("GADGET", "new"),
        ("THING", "new"),
    ] {
        assert_takes(way, &both, &APP.replace("TOOL", class));
    }
    assert_takes(
        "old",
        r#"<library name="heir" location="../heir/lib.ecf"/>"#,
        APP,
    );
    let overridden = format!(r#"{old}<override name="new" location="../new"/>"#);
    assert_takes("new", &overridden, &APP.replace("TOOL", "OLD_USER"));
    let clash = r#"<library name="old" location="../old/lib.ecf"/><library name="new" location="../new/lib.ecf"/>"#;
    assert_refused(project(clash, APP), "[VSCN]");
}

#[test]
fn debug_instructions_run_if_they_are_switched_on() {
    let app = APP.replace(
        "do (create {TOOL}).work",
        r#"do debug ("a"); (create {TOOL}).work end debug ("b"); (create {OLD_TOOL}).work end"#,
    );
    let target = r#"<option debug="true"><debug name="a" enabled="true"/></option>
        <library name="old" location="../old/lib.ecf" prefix="OLD_"/><library name="new" location="../new/lib.ecf"/>"#;
    assert_takes("new", target, &app);
}

#[test]
fn what_the_embedded_library_lacks_comes_from_the_real_one() {
    let base = r#"<library name="base" location="../base/base-safe.ecf"/>"#;
    let uses_feature = root("local c: detachable CELL [INTEGER] do create c; c.real_only end");
    let lacks =
        |program: Program, what: &str| unsupported(&program).iter().any(|it| it.contains(what));
    assert!(lacks(project("", APP).unwrap(), "class TOOL"));
    assert!(!lacks(project(base, APP).unwrap(), "class TOOL"));
    assert!(project("", &uses_feature).is_err());
    assert!(project(base, &uses_feature).is_ok());
}

#[test]
fn a_void_safe_project_sets_its_entities_first() {
    let unsafe_code = r#"<capability><void_safety support="none"/></capability>"#;
    for (routines, is_valid) in [
        ("do end s: STRING", false),
        ("do if s = Void then s := \"\" end end s: STRING", true),
        ("do set end set do s := \"\" end s: STRING", true),
        ("do print (s); s := \"\" end s: STRING", false),
        (
            "do print (Current); io.put_new_line; s := \"\" end s: STRING",
            false,
        ),
        (
            "do end f (b: BOOLEAN): STRING do if b then Result := \"\" end end",
            false,
        ),
        ("do end f: STRING do check False then end end", true),
    ] {
        match project("", &root(routines)) {
            Ok(_) => assert!(is_valid, "{routines}"),
            Err(errors) => assert!(
                !is_valid && errors.contains("[VEVI]"),
                "{routines}: {errors}"
            ),
        }
        assert!(project(unsafe_code, &root(routines)).is_ok());
    }
}

//! The validity rules, each with its code.

use crate::*;

const OTHERS: &str = "class APP create make feature make do end end
class VAULT create {NONE} make feature make do end reset do end f (n: INTEGER) do end end
class TILL feature f (n: INTEGER) do end end
expanded class NAMED feature name: STRING end
frozen class BOX end";

/// The rule, and a class with two versions: one that breaks it, and one that does not.
const CASES: &[(&str, &str)] = &[
    (
        "VRLE",
        "class A feature n: INTEGER f local «n|m»: INTEGER do end end",
    ),
    ("VRFA", "class A feature f («f|g»: INTEGER) do end end"),
    (
        "VUOT",
        "class A feature f do if attached out as «f|g» then end end end",
    ),
    (
        "VGCC",
        "class A feature f do print (create {«VAULT}.make|TILL}») end end",
    ),
    (
        "VGCC",
        "class A [G -> TILL«| create default_create end»] feature f: G do create Result end end",
    ),
    (
        "VOMB",
        "class A feature f do inspect 1 when 0..2 then when «2|3» then end end end",
    ),
    (
        "VOMB",
        "class A feature n: INTEGER«| = 1» f do inspect 1 when n then end end end",
    ),
    (
        "VUNO",
        "class A feature f do {A}.g end g do «|ensure class» end end",
    ),
    (
        "VUCR",
        "class A feature f do print («Current|1») ensure class end end",
    ),
    ("VHPR", "class A inherit «|{NONE}» BOX end"),
    (
        "VDRD",
        "class A inherit TILL redefine f end feature f (n: INTEGER) require «|else» n > 0 do end end",
    ),
    (
        "VDRD",
        "class A inherit TILL redefine f end feature f (n: INTEGER) do ensure «|then» n > 0 end end",
    ),
    (
        "VAPE",
        "class A feature f require g do end feature «{A}|» g: BOOLEAN end",
    ),
    (
        "VFAV",
        r#"class A feature f alias "[]" «|(n: INTEGER)»: INTEGER do end end"#,
    ),
    (
        "VFAV",
        r#"class A feature f alias "+", g alias "«+|-»": INTEGER do end end"#,
    ),
    (
        "VFAC",
        "class A feature n: INTEGER assign «f|g» f do end g (m: INTEGER) do end end",
    ),
    ("VCFG", "class A [G, «G|H»] end"),
    ("VGGC", "class A [G -> VAULT rename f as «reset|g» end] end"),
    (
        "VGMC",
        "class A [G -> {VAULT, TILL «|rename f as g end»}] feature h (x: G) do x.f (1) end end",
    ),
    ("VGGC", "class A [G -> «like Current|H», H -> G] end"),
    (
        "V1SE",
        "class A feature f (x: «|separate» TILL) do separate x as y do end end end",
    ),
    (
        "VUAR",
        "class A feature f (x: «separate|» A; n: NAMED) do x.f (x, n) end end",
    ),
    (
        "VUER",
        "class A feature n: NAMED f (x: «separate|» A) do print (x.n) end end",
    ),
    (
        "VKIN",
        "class A feature f: separate A do create <«ANY|NONE»> Result end end",
    ),
    (
        "VJAR",
        "class A inherit «{NONE}|» TILL feature g: TILL do Result := Current end end",
    ),
    (
        "VUTA",
        "class A feature t: separate TILL f «do|(x: like t) do» (agent «t|x».f (1)).call (Void) end end",
    ),
    (
        "VJAR",
        "class A feature f: REAL_64 do Result := {REAL_64} [«out|1 + 1»] end end",
    ),
];

fn version(text: &str, side: usize) -> String {
    let parts = text.split(['«', '»']).enumerate();
    let chosen = parts.map(|(index, part)| match index % 2 {
        0 => part,
        _ => part.split('|').nth(side).unwrap(),
    });
    format!("{OTHERS} {}", String::from_iter(chosen))
}

#[test]
fn each_rule_refuses_what_breaks_it_and_nothing_else() {
    let options = Options {
        root: Some("APP.make".into()),
        ..Options::default()
    };
    for (rule, text) in CASES {
        let [invalid, valid] =
            [0, 1].map(|side| compile(&[("app/a.e", &version(text, side))], &options).err());
        assert!(
            invalid
                .as_ref()
                .is_some_and(|it| it.contains(&format!("[{rule}]"))),
            "{text}: {invalid:?}"
        );
        assert_eq!(valid, None, "{text}");
    }
}

#[test]
fn a_note_may_have_bytes_that_are_not_utf_8() {
    let note = "note author: \"H\u{fffd}gger\" ";
    assert!(compile_text(&format!("{note}{}", root("do end"))).is_ok());
    assert_refused(
        compile_text(&root("do print (\"\u{fffd}\") end")),
        "not valid UTF-8",
    );
}

use crate::*;

const OTHERS: &str = "
class BOX create put feature item: STRING put (s: STRING) do item := s end
feature {NONE} secret do end end
deferred class SHAPE feature area: INTEGER deferred end end
class SORTED [G -> COMPARABLE] end";

/// The text of `make`, in which `§` marks the place of the error, and part of its message.
const ROUTINES: &[(&str, &str)] = &[
    ("do x := §:= 1 end", "syntax error: unexpected `:=`"),
    ("do print (§\"open) end", "this string is not closed"),
    ("do print (\"a§%?\") end", "unknown special character"),
    ("do print (§'ab') end", "not closed"),
    ("do print (§99999999999999999999) end", "over 64 bits"),
    ("do §` end", "unexpected character"),
    (
        "local i: INTEGER do i := §True end",
        "expected INTEGER_32, found BOOLEAN",
    ),
    ("local n: NATURAL_8 do n := §256 end", "expected NATURAL_8"),
    ("do if §1 then end end", "expected BOOLEAN"),
    ("do §prnt (1) end", "APP has no feature `prnt`"),
    ("do §print (1, 2) end", "takes 1 argument(s), not 2"),
    ("do §out end", "its value must be used"),
    ("do print (§make) end", "has no value"),
    (
        "do print (§Result) end",
        "only in the body and postcondition of a function",
    ),
    ("do print (§old 1) end", "only be used in a postcondition"),
    ("do §retry end", "only be used in a rescue clause"),
    ("local a, §a: INTEGER do end", "declared twice"),
    ("do end f (i: INTEGER) do §i := 1 end", "read-only"),
    (
        "do end unreached: INTEGER do Result := §\"one\" end",
        "expected INTEGER_32",
    ),
    ("local b: BOX do b.§secret end", "not exported to APP"),
    ("local b: BOX do b.§item := \"\" end", "has no assigner"),
    (
        "local b: BOX do §create b end",
        "needs a call of one of its creation procedures",
    ),
    ("local s: SHAPE do §create s end", "SHAPE is deferred"),
    (
        "local s: §SORTED [BOX] do end",
        "does not conform to COMPARABLE",
    ),
    (
        "local s: §SORTED do end",
        "takes 1 generic parameter(s), not 0",
    ),
    (
        "do across §1 as i loop end end",
        "does not conform to ITERABLE",
    ),
    ("do §Precursor end", "no effective precursor"),
    (
        "local b: separate BOX do print (b.§item.count) end",
        "is not controlled",
    ),
    (
        "do end f (a: separate APP) do a.next.§make end next: separate APP",
        "is not controlled",
    ),
    (
        "local s: separate BOX; b: BOX do b := §s end",
        "cannot be attached to the non-separate",
    ),
    (
        "do end f (b: separate BOX): STRING do Result := b.§item end",
        "non-separate type STRING_8",
    ),
    (
        "do end f (b: separate BOX) do b.put (§\"x\") end",
        "must be separate too",
    ),
];

/// Whole classes, marked in the same way.
const CLASSES: &[(&str, &str)] = &[
    ("class A feature f do end§", "unexpected"),
    ("class §A inherit A end", "inherits from itself"),
    ("class A end class §A end", "is also declared in"),
    (
        "class A feature f do end §f do end end",
        "declares `f` twice",
    ),
    ("class A feature a: like §a end", "form a cycle"),
    ("class §A inherit SHAPE end", "implement `area`"),
    (
        "class A feature §out: STRING do end end",
        "list it under `redefine`",
    ),
    (
        "class A inherit ANY redefine §out end end",
        "does not redefine it",
    ),
    (
        "class A inherit ANY rename §uot as text end end",
        "ANY has no feature `uot`",
    ),
    (
        "class A inherit SHAPE feature §area: BOOLEAN end",
        "does not conform",
    ),
    (
        "class §A inherit BOX B end class B feature item: BOX end",
        "rename or undefine one",
    ),
    (
        "class A inherit EXECUTION_ENVIRONMENT feature f do §slep (1) end end",
        "no feature `slep`",
    ),
];

fn assert_error_at_mark(marked: &str, expected: &str) {
    let text = marked.replace('§', "");
    let errors = compile(
        &[("app/a.e", &text), ("app/b.e", OTHERS)],
        &Options::default(),
    )
    .unwrap_err();
    let column = marked.chars().position(|c| c == '§').unwrap() + 1;
    // An error at the end of a text is found at its last token.
    let place = if marked.ends_with('§') {
        "app/a.e:1:".into()
    } else {
        format!("app/a.e:1:{column}: ")
    };
    assert!(
        errors.starts_with(&place) && errors.contains(expected),
        "{marked}\n{errors}"
    );
}

#[test]
fn errors_are_located() {
    for (make, message) in ROUTINES.iter() {
        assert_error_at_mark(&root(make), message);
    }
    for (classes, message) in CLASSES.iter() {
        assert_error_at_mark(classes, message);
    }
}

#[test]
fn a_gap_is_named_where_it_is_used_and_only_if_it_is_reached() {
    for (instruction, gap) in [
        ("create socket.make", "class SOCKET"),
        ("print ((\"a\").fuzzy_index)", "`fuzzy_index` of STRING_8"),
        ("foreign", "the external routine APP.foreign"),
    ] {
        let features = "socket: SOCKET foreign external \"C\" end";
        let reached = compile_text(&root(&format!("do {instruction} end {features}"))).unwrap();
        assert!(unsupported(&reached).concat().contains(gap), "{gap}");
        let unreached = compile_text(&root(&format!("do end f do {instruction} end {features}")));
        assert_eq!(unsupported(&unreached.unwrap()), [""; 0]);
    }
}

#[test]
fn line_ends_marks_and_letter_case_change_nothing() {
    let clean = root("\n\t-- é\n\tdo\n\t\tprint (\"[\n\t\t\ta\n\t\t\tb\n\t\t]\")\n\tend\n");
    let odd = format!(
        "\u{feff}\n{}",
        clean.replace("print", "PRINT").replace('\n', "\r\n")
    );
    assert_eq!(
        compile_text(&format!("\n{clean}")).unwrap(),
        compile_text(&odd).unwrap()
    );
}

//! Two names that differ only in bytes outside UTF-8 must never be taken for one.

use crate::support::Scratch;

/// Each text has `?` where such a byte goes: first in a comment, then in a name or a string.
const INPUTS: [(&str, &str, &str); 6] = [
    (
        "a.e",
        "",
        "-- ?\nclass APP create make feature make do print (\"?\") end end",
    ),
    (
        "a.e",
        "",
        "-- ?\nclass APP create make feature make do print ('?') end end",
    ),
    ("a.lmn", "--property deadlock", "% ?\n'a?'. b. b :- b."),
    ("a.net", "--target q>=1", "# ?\npl {p?} (1)\npl q"),
    (
        "a.pnml",
        "--target q>=1",
        r#"<!-- ? --><pnml><net><place id="p?"/><place id="q"/></net></pnml>"#,
    ),
    ("a.prs", "", "# ?\ninit: {a?}\n{a?} -> {a?}"),
];

#[test]
fn a_byte_outside_utf8_is_an_error_except_in_a_comment() {
    for (name, options, text) in INPUTS {
        let scratch = Scratch::new();
        let check = |text: &str| {
            let latin1 = text
                .bytes()
                .map(|byte| if byte == b'?' { 0xe9 } else { byte });
            std::fs::write(scratch.path(name), Vec::from_iter(latin1)).unwrap();
            scratch.run(&format!("check %/{name} {options}"))
        };
        let refused = check(text);
        assert_eq!(refused.status, 2, "{text}");
        assert!(
            refused.stderr.contains("UTF-8") && refused.stderr.contains(name),
            "{}",
            refused.stderr
        );

        let (comment, code) = text.split_at(text.find('?').unwrap() + 1);
        let accepted = check(&(comment.to_owned() + &code.replace('?', "e")));
        assert_eq!(accepted.status, 0, "{text}: {}", accepted.stderr);
    }
}

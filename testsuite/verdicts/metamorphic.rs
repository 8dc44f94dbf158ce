//! Dead code, other names and calls around code change no verdict.

use crate::support::seeds;
use crate::{Task, Verdict};

/// What to replace in a program, and by what.
type Edits = &'static [(&'static str, &'static str)];

struct Language {
    dead_code: Edits,
    /// Whole words only.
    names: Edits,
    calls: Edits,
}

const C: Language = Language {
    dead_code: &[
        ("int g,", "int never; _Thread_local int unread; int g,"),
        ("assert(", "if (never) { g = 3; p = 0; assert(0); } assert("),
        ("pthread_mutex_lock(", "unread = l; pthread_mutex_lock("),
        ("return arg;", "while (never) h++; return arg; g = 3;"),
    ],
    names: &[
        ("g", "h"),
        ("h", "g"),
        ("l", "lock"),
        ("first", "second"),
        ("second", "first"),
        ("worker", "helper"),
        ("helper", "start"),
        ("locks", "mutex"),
    ],
    calls: &[
        ("assert(", "demand("),
        ("pthread_mutex_lock(", "take("),
        ("pthread_mutex_unlock(", "give("),
        (" = (", " = same("),
        ("void *helper(", "void *inner("),
        (
            "int main(",
            "void *helper(void *arg) { return inner(arg); }\nint main(",
        ),
        (
            "struct pair {",
            "void demand(int holds) { assert(holds); }
            void take(pthread_mutex_t *m) { pthread_mutex_lock(m); }
            void give(pthread_mutex_t *m) { pthread_mutex_unlock(m); }
            int same(int n) { return n; }
            struct pair {",
        ),
    ],
};

const SCOOP: Language = Language {
    dead_code: &[
        (
            "x.step",
            "if seen < 0 then y.put (3); check False end end; x.step",
        ),
        ("value := n", "unread := n + 1; value := n"),
        (
            "    peer:",
            "    unread: INTEGER\n    unused do check False end end\n    peer:",
        ),
    ],
    names: &[
        ("CELL", "WORKER"),
        ("WORKER", "CELL"),
        ("value", "item"),
        ("first", "second"),
        ("second", "first"),
        ("a", "c"),
        ("c", "a"),
    ],
    calls: &[
        ("value := n", "set (n)"),
        (
            "    peer:",
            "    set (n: INTEGER) do value := n end\n    peer:",
        ),
        (".value + seen", ".value + same (seen)"),
        (
            "seen: INTEGER\n",
            "seen: INTEGER\n    same (n: INTEGER): INTEGER do Result := n end\n",
        ),
    ],
};

fn edited(source: &str, edits: Edits) -> String {
    let mut text = source.to_owned();
    for (old, new) in edits {
        text = text.replace(old, new);
    }
    text
}

fn renamed(source: &str, names: Edits) -> String {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut text = String::new();
    for piece in source.split_inclusive(|c| !is_in_word(c)) {
        let word = piece.trim_end_matches(|c| !is_in_word(c));
        match names.iter().find(|(old, _)| *old == word) {
            // The end of a header's name is no variable.
            Some((_, new)) if piece != "h>" => text += &piece.replacen(word, new, 1),
            _ => text += piece,
        }
    }
    text
}

/// The search must give each variant the original's verdict. The other engine may give up.
fn assert_invariant(language: &Language, task: &Task, other_engine: Option<&str>) -> Verdict {
    let expected = task.verdict("explicit", 120);
    assert_ne!(expected, Verdict::Unknown, "{}", task.source);
    for source in [
        edited(&task.source, language.dead_code),
        renamed(&task.source, language.names),
        edited(&task.source, language.calls),
    ] {
        assert_ne!(source, task.source);
        let variant = Task {
            source,
            ..task.clone()
        };
        let context = format!("{}\n{}", variant.flags, variant.source);
        assert_eq!(variant.verdict("explicit", 120), expected, "{context}");
        if let Some(engine) = other_engine {
            let found = variant.verdict(engine, 1);
            assert!(
                found == expected || found == Verdict::Unknown,
                "{engine}: {context}"
            );
        }
    }
    expected
}

fn assert_all_invariant(language: &Language, task: fn(u64, &str) -> Task, kinds: &[&str]) {
    let mut verdicts = Vec::new();
    for seed in seeds(18) {
        let kind = kinds[seed as usize % kinds.len()];
        let other_engine =
            (kind != "deadlock").then_some(["cover", "tar"][seed as usize / kinds.len() % 2]);
        verdicts.push(assert_invariant(language, &task(seed, kind), other_engine));
    }
    assert!(verdicts.contains(&Verdict::Safe) && verdicts.contains(&Verdict::Violated));
}

#[test]
fn variants_of_c_have_one_verdict() {
    assert_all_invariant(
        &C,
        Task::c,
        &["assertion", "data-race", "memory", "deadlock"],
    );
}

#[test]
fn variants_of_scoop_have_one_verdict() {
    assert_all_invariant(&SCOOP, Task::scoop, &["contract", "contract", "deadlock"]);
}

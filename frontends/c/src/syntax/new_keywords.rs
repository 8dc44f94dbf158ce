//! The words that C23 makes keywords, and that older programs may declare themselves.

use super::token::{Class, Token};

const KEYWORDS: [(&str, &str, Class); 5] = [
    ("bool", "_Bool", Class::Type),
    ("alignas", "_Alignas", Class::Qualifier),
    ("alignof", "_Alignof", Class::Special),
    ("static_assert", "_Static_assert", Class::Special),
    ("thread_local", "_Thread_local", Class::Qualifier),
];

/// Gives each its older spelling, unless the unit's first use of it may declare it.
pub fn respell(tokens: &mut [Token]) {
    let mut is_keyword = [None; KEYWORDS.len()];
    for index in 0..tokens.len() {
        let Some(which) = KEYWORDS.iter().position(|it| it.0 == tokens[index].text) else {
            continue;
        };
        let may_declare = || {
            let follows_type = tokens[..index]
                .last()
                .is_some_and(|it| matches!(it.class, Class::Type | Class::Name) || it.text == "*");
            follows_type
                || tokens
                    .get(index + 1)
                    .is_some_and(|it| matches!(it.text, ";" | "=" | ":"))
        };
        if *is_keyword[which].get_or_insert_with(|| !may_declare()) {
            (_, tokens[index].text, tokens[index].class) = KEYWORDS[which];
        }
    }
}

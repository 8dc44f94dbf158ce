//! The keywords and attributes of C23, which are rewritten in their older forms.

use super::token::{Class, Token, split, text_at};

/// Older programs may declare these themselves.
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

/// `[[...]]` as `__attribute__((...))`. Only GCC's own attributes change what a program does.
pub fn as_gnu_attribute<'a>(brackets: &[Token<'a>], follows_brace: bool) -> Vec<Token<'a>> {
    let made = |text, class, extent: usize| Token {
        text,
        class,
        extent: extent as u32,
        ..brackets[0]
    };
    let mut result = Vec::new();
    let length = brackets[1].extent as usize;
    let mut rest = &brackets[2..length];
    while !rest.is_empty() {
        let count = split(rest, ",").first().map_or(0, |it| it.len());
        if let [prefix, _, _, own @ ..] = &rest[..count]
            && prefix.text.trim_matches('_') == "gnu"
            && rest[1].text == ":"
            && rest[2].text == ":"
            // After a record's body, it comes too late to pack that.
            && !(follows_brace && text_at(own, 0).trim_matches('_') == "packed")
        {
            result.push(made("__attribute__", Class::Qualifier, 1));
            result.extend([4, 2].map(|marks| made("(", Class::Mark, own.len() + marks)));
            result.extend(own);
            result.extend([made(")", Class::Mark, 1); 2]);
        }
        rest = rest.get(count + 1..).unwrap_or_default();
    }
    result
}

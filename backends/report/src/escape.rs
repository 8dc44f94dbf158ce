//! Users' text for a terminal, where it must not move the cursor or reorder a line.

use std::borrow::Cow;

fn is_command(character: char) -> bool {
    let sets_direction = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    character.is_control() && character != '\t' || sets_direction
}

fn escape(text: &str, needs_escape: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&needs_escape) {
        return text.into();
    }
    let mut escaped = String::new();
    for character in text.chars() {
        if needs_escape(character) {
            escaped.extend(character.escape_default())
        } else {
            escaped.push(character)
        }
    }
    escaped.into()
}

pub fn escape_line(text: &str) -> Cow<'_, str> {
    escape(text, is_command)
}

/// Keeps the line breaks.
pub fn escape_lines(text: &str) -> Cow<'_, str> {
    escape(text, |character| character != '\n' && is_command(character))
}

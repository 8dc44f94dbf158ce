//! A file as its author has written it. The preprocessor keeps lines, but not columns.

use super::lexer::{LONG_MARKS, is_in_name, number_length, quoted_length};
use super::token::{Class, Token};
use scoopc_ir::Position;

/// A line is left as it is if its words times its tokens are more.
const MAX_COMPARISONS: usize = 1 << 22;

#[derive(Clone, Copy)]
struct Word<'a> {
    text: &'a str,
    line: u32,
    column: u32,
}

/// The tokens outside comments and directives, before any macro is expanded.
pub struct SourceText<'a> {
    words: Vec<Word<'a>>,
    has_line_markers: bool,
}

fn directive_length(text: &str) -> usize {
    let mut ends = text.match_indices('\n').map(|(at, _)| at);
    let is_last = |&at: &usize| !text[..at].trim_end_matches('\r').ends_with('\\');
    ends.find(is_last).unwrap_or(text.len())
}

/// The length of what the text starts with, and whether that is a word.
fn next_piece(text: &str) -> (usize, bool) {
    let bytes = text.as_bytes();
    match bytes {
        [b' ' | b'\t'..=b'\r' | b'\\', ..] => (1, false),
        [b'/', b'/', ..] | [b'#', ..] => (directive_length(text), false),
        [b'/', b'*', ..] => (text[2..].find("*/").map_or(text.len(), |at| at + 4), false),
        [b'"' | b'\'', ..] => (quoted_length(bytes).unwrap_or(1), true),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (number_length(bytes), true),
        _ => match bytes.iter().take_while(|&&byte| is_in_name(byte)).count() {
            0 => {
                let mark = LONG_MARKS.iter().find(|&mark| text.starts_with(mark));
                (mark.map_or(1, |mark| mark.len()), true)
            }
            length => (length, true),
        },
    }
}

fn change_of_depth(text: &str) -> i32 {
    match text {
        "(" | "[" | "{" => 1,
        ")" | "]" | "}" => -1,
        _ => 0,
    }
}

/// How many of the words it takes to close the bracket that the first opens.
fn group_length<'a>(words: impl Iterator<Item = &'a Word<'a>>) -> Option<usize> {
    let mut depth = 0;
    let mut depths = words.map(|word| {
        depth += change_of_depth(word.text);
        depth
    });
    depths.position(|depth| depth == 0).map(|last| last + 1)
}

/// The end of the word at `start`, and of its arguments if it may be a macro with some.
fn past_use(words: &[Word], start: usize) -> usize {
    match &words[start..] {
        [name, Word { text: "(", .. }, ..] if is_in_name(name.text.as_bytes()[0]) => {
            let arguments = group_length(words[start + 1..].iter());
            arguments.map_or(words.len(), |length| start + 1 + length)
        }
        _ => start + 1,
    }
}

/// How many words and tokens a use of a macro takes: it ends where both agree again.
fn expansion(words: &[Word], tokens: &[Token]) -> (usize, usize) {
    let mut end = past_use(words, 0);
    while let Some(next) = words.get(end) {
        let mut depth = 0;
        for (length, token) in tokens.iter().enumerate() {
            if depth <= 0 && token.text == next.text {
                return (end, length);
            }
            depth += change_of_depth(token.text);
        }
        end = past_use(words, end);
    }
    (words.len(), tokens.len())
}

/// What a macro makes stands at its name, and a name from its arguments where that is written.
fn align(mut words: &[Word], mut tokens: &mut [Token]) {
    let mut column = words.first().map_or(1, |word| word.column);
    while let (Some(word), Some(token)) = (words.first(), tokens.first()) {
        let (used, made) = if word.text == token.text {
            (1, 1)
        } else {
            expansion(words, tokens)
        };
        column = word.column;
        let (arguments, mut last) = (&words[1..used], 0);
        for token in &mut tokens[..made] {
            let mut candidates = (last..arguments.len()).chain(0..last);
            let written = candidates
                .find(|&at| token.class == Class::Name && arguments[at].text == token.text);
            token.span.column = written.map_or(column, |at| arguments[at].column);
            last = written.map_or(last, |at| at + 1);
            // This spelling of `__ATOMIC_RELAXED` tells the store from GCC's `atomic_init`.
            if (word.text, token.text) == ("atomic_store_explicit", "0") {
                token.text = "00";
            }
        }
        (words, tokens) = (&words[used..], &mut tokens[made..]);
    }
    tokens
        .iter_mut()
        .for_each(|token| token.span.column = column);
}

impl<'a> SourceText<'a> {
    pub fn new(mut text: &'a str) -> SourceText<'a> {
        let (mut words, mut has_line_markers) = (Vec::new(), false);
        let (mut line, mut column) = (1, 1);
        while !text.is_empty() {
            let (length, is_word) = next_piece(text);
            let (piece, rest) = text.split_at(length);
            if is_word {
                words.push(Word {
                    text: piece,
                    line,
                    column,
                });
            } else if let Some(directive) = piece.strip_prefix('#').map(str::trim_start) {
                has_line_markers |= directive.starts_with("line")
                    || directive.starts_with(|it: char| it.is_ascii_digit());
            }
            for character in piece.chars() {
                (line, column) = if character == '\n' {
                    (line + 1, 1)
                } else {
                    (line, column + 1)
                };
            }
            text = rest;
        }
        SourceText {
            words,
            has_line_markers,
        }
    }

    /// The tokens are all that the preprocessor has made of one line.
    pub(crate) fn restore_columns(&self, tokens: &mut [Token]) {
        let line = tokens[0].span.line;
        let words = &self.words[self.words.partition_point(|word| word.line < line)..];
        let words = &words[..words.partition_point(|word| word.line == line)];
        if !self.has_line_markers
            && !words.is_empty()
            && words.len() * tokens.len() <= MAX_COMPARISONS
        {
            align(words, tokens);
        }
    }

    fn word_at(&self, position: &Position) -> Option<usize> {
        let place = |word: &Word| (word.line, word.column);
        self.words
            .binary_search_by_key(&(position.line, position.column), place)
            .ok()
    }

    fn position_of(&self, index: usize, file: &str) -> Position {
        let Word { line, column, .. } = self.words[index];
        Position {
            file: file.to_owned(),
            line,
            column,
        }
    }

    /// The right parenthesis of the call that starts at the position.
    pub fn end_of_call(&self, position: &Position) -> Option<Position> {
        let last = past_use(&self.words, self.word_at(position)?) - 1;
        (self.words[last].text == ")").then(|| self.position_of(last, &position.file))
    }

    /// The start of the innermost statement around the position.
    pub fn start_of_statement(&self, position: &Position) -> Option<Position> {
        let (mut start, mut depth) = (self.word_at(position)?, 0);
        // The semicolons of a `for` end no statement, so parentheses are left first.
        let before = self.words[..start].iter().enumerate().rev();
        for (index, word) in before.take_while(|(_, word)| !matches!(word.text, "{" | "}")) {
            depth += change_of_depth(word.text);
            if depth > 0 {
                (start, depth) = (index, 0);
            }
        }
        while let [.., last] = self.words[..start] {
            start = match last.text {
                ";" | "{" | "}" | "else" | "do" => break,
                ")" => match start - group_length(self.words[..start].iter().rev())? {
                    open @ 1..
                        if matches!(
                            self.words[open - 1].text,
                            "if" | "for" | "while" | "switch"
                        ) =>
                    {
                        break;
                    }
                    open => open,
                },
                _ => start - 1,
            };
        }
        Some(self.position_of(start, &position.file))
    }
}

//! From text to tokens.

use crate::Parsed;
use logos::{FilterResult, Lexer, Logos};
use scoopc_ir::graph::Place;

/// Bounds the time and the memory of compiling.
const MAX_TOKENS: usize = 500_000;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[\s\u{feff}]+|(//|%|#)[^\n\r]*")]
pub enum Token {
    #[regex("[A-Z_][A-Za-z0-9_]*")]
    Link,
    #[regex("[a-z][A-Za-z0-9_]*|[0-9]+")]
    Name,
    #[regex(r"[a-z][A-Za-z0-9_]*\.[a-z0-9][A-Za-z0-9_]*")]
    Path,
    #[regex(r"[0-9]*\.[0-9]+|[0-9]*\.?[0-9]+[Ee][+-]?[0-9]+|0x[0-9a-fA-F]+")]
    Number,
    #[regex(r"'([^'\n]|'')+'")]
    #[token("[:", |lexer| up_to(lexer, ":]").is_some())]
    Quoted,
    #[regex(r#""([^"\\]|\\(.|\n))*""#)]
    Text,
    #[regex(r"[-+*/<>]\.?|\*\*|>=\.?|=<\.?|=:=\.?|=\\=\.?")]
    #[regex(r"==?|\\==?|!=|::|\?|>[*+]?<|>>|<<|\^|~")]
    Operator,
    #[regex(r"[,(){}\[\]|:.$@!\\]|\}/|:-|\\\+|@@")]
    #[token("/*", comment)]
    Mark,
    End,
}

/// Takes the text up to the end of `closer`.
fn up_to(lexer: &mut Lexer<Token>, closer: &str) -> Option<()> {
    lexer.bump(lexer.remainder().find(closer)? + closer.len());
    Some(())
}

fn comment(lexer: &mut Lexer<Token>) -> FilterResult<(), ()> {
    up_to(lexer, "*/").map_or(FilterResult::Error(()), |()| FilterResult::Skip)
}

#[derive(Clone, Copy)]
pub struct Word<'t> {
    pub token: Token,
    pub text: &'t str,
    pub place: Place,
}

/// The tokens of a part of a text, and after them [`Token::End`].
pub fn tokens(text: &str, part: Place) -> Parsed<Vec<Word<'_>>> {
    let text = &text[part.start..part.end];
    let end = (Ok(Token::End), text.len()..text.len());
    let locate = |(token, range): (Result<Token, ()>, std::ops::Range<usize>)| {
        let place = Place {
            start: part.start + range.start,
            end: part.start + range.end,
            ..part
        };
        let text = text.get(range).unwrap_or_default();
        // Decoding has replaced such bytes, so two names that differ in them would be one.
        if text.contains(char::REPLACEMENT_CHARACTER) && !text.starts_with("/*") {
            return Err(place.error("this is not valid UTF-8: convert the file to that encoding"));
        }
        let token = token.map_err(|()| match text.chars().next() {
            Some('/') => place.error("this comment is not closed"),
            Some('"' | '\'' | '[') => place.error("this quotation is not closed"),
            _ => place.error("this character starts no token"),
        })?;
        Ok(Word { token, text, place })
    };
    let all = Token::lexer(text).spanned().chain([end]).map(locate);
    let words: Vec<Word> = all.take(MAX_TOKENS + 1).collect::<Parsed<_>>()?;
    match words.get(MAX_TOKENS) {
        Some(word) => Err(word
            .place
            .error(format!("a file is limited to {MAX_TOKENS} tokens"))),
        None => Ok(words),
    }
}

/// What is between the quotes of a name or a text.
pub fn unquote(word: Word) -> String {
    let inside = |width: usize| &word.text[width..word.text.len() - width];
    match word.text.as_bytes()[0] {
        b'[' => return inside(2).to_owned(),
        b'\'' => return inside(1).replace("''", "'"),
        _ => {}
    }
    let (mut text, mut characters) = (String::new(), inside(1).chars());
    while let Some(character) = characters.next() {
        match (character == '\\').then(|| characters.next()).flatten() {
            None => text.extend((character != '\n').then_some(character)),
            Some('\n') => {}
            Some('n') => text.push('\n'),
            Some('r') => text.push('\r'),
            Some('t') => text.push('\t'),
            Some('f') => text.push('\u{c}'),
            Some(plain @ ('"' | '\\')) => text.push(plain),
            Some(other) => text.extend(['\\', other]),
        }
    }
    text
}

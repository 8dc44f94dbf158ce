//! From text to tokens.

use crate::syntax::Word;
use logos::Logos;
use scoopc_ir::{FileId, Span};

#[derive(Logos, Clone, Copy, PartialEq, Eq)]
#[logos(skip r"[\s\u{feff}]+|//[^\n\r]*")]
pub enum Token {
    #[regex(r"[\p{XID_Start}_]\p{XID_Continue}*")]
    Name,
    #[regex(
        "service|requires|async|proc|skip|sync|return|if|else|while",
        priority = 9
    )]
    #[regex("[{}();:,*]")]
    Reserved,
    /// A character that starts no token, or the end of the text.
    Other,
}

/// The tokens of a text, and after them an empty one.
pub fn tokens(text: &str, source: usize, file: FileId) -> Vec<(Token, Word<'_>)> {
    let mut line = 1;
    let mut column = 1;
    let mut counted = 0;
    let end = (Ok(Token::Other), text.len()..text.len());
    let locate = |(token, range): (Result<Token, ()>, std::ops::Range<usize>)| {
        for character in text[counted..range.start].chars() {
            (line, column) = match character {
                '\n' => (line + 1, 1),
                _ => (line, column + 1),
            };
        }
        counted = range.start;
        let word = Word {
            offset: range.start,
            text: &text[range],
            span: Span { file, line, column },
            source,
        };
        (token.unwrap_or(Token::Other), word)
    };
    let all = Token::lexer(text).spanned().chain([end]);
    all.map(locate).collect()
}

//! From text to syntax trees.

pub mod ast;
mod build;
mod lexer;
mod literal;
mod refine;
mod token;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, unused_imports)]
    grammar,
    "/syntax/grammar.rs"
);

use crate::error::{Error, Pos, Result, bail};
use build::Builder;
pub use build::is_free_operator;
use bumpalo::Bump;
use lalrpop_util::ParseError;
use token::{Lexeme, Token, Word};

/// What the one generated parser yields, depending on its first token.
pub enum Parsed<'a> {
    Classes(Vec<ast::Class<'a>>),
    Expression(&'a ast::Node<'a>),
}

pub fn parse_classes<'a>(arena: &'a Bump, text: &'a str, file: u32) -> Result<Vec<ast::Class<'a>>> {
    match parse(arena, text, file, None)? {
        Parsed::Classes(classes) => Ok(classes),
        Parsed::Expression(node) => bail!(node.pos, "expected a class"),
    }
}

pub fn parse_expression<'a>(
    arena: &'a Bump,
    text: &'a str,
    file: u32,
) -> Result<&'a ast::Node<'a>> {
    match parse(arena, text, file, Some(Word::Check))? {
        Parsed::Expression(node) => Ok(node),
        Parsed::Classes(_) => Err(Error::unlocated("expected an expression")),
    }
}

fn parse<'a>(
    arena: &'a Bump,
    text: &'a str,
    file: u32,
    opener: Option<Word>,
) -> Result<Parsed<'a>> {
    let (mut lexemes, end) = lexer::Lexer::new(arena, text, file).tokens()?;
    if let Some(opener) = opener {
        // Between brackets of its own, the expression's last `end` is not taken for a class's.
        let bracket = |word| Lexeme {
            token: Token::Word(word),
            pos: end,
            starts_line: true,
        };
        lexemes.insert(0, bracket(opener));
        lexemes.push(bracket(Word::End));
    }
    let lexemes = refine::refine(&lexemes);
    if text.contains(char::REPLACEMENT_CHARACTER) {
        for lexeme in &lexemes {
            if let Token::String(content) = lexeme.token {
                lexer::refuse_undecoded(content, lexeme.pos)?;
            }
        }
    }
    let tokens = lexemes
        .into_iter()
        .map(|lexeme| (lexeme.pos, lexeme.token, lexeme.pos));
    grammar::InputParser::new()
        .parse(Builder(arena), tokens)
        .map_err(|error| syntax_error(error, end))
}

fn syntax_error(error: ParseError<Pos, Token, Error>, end: Pos) -> Error {
    let (pos, found, expected) = match error {
        ParseError::User { error } => return error,
        ParseError::UnrecognizedToken { token, expected } => (token.0, describe(token.1), expected),
        ParseError::ExtraToken { token } => (token.0, describe(token.1), Vec::new()),
        ParseError::UnrecognizedEof { expected, .. } => (end, "end of file".into(), expected),
        ParseError::InvalidToken { location } => (location, "token".into(), Vec::new()),
    };
    let mut expected: Vec<String> = expected
        .iter()
        .map(|name| match name.strip_suffix('"') {
            Some(quoted) => format!("`{}`", quoted.rsplit([' ', '"']).next().unwrap_or(quoted)),
            None if name == "Text" => "string".into(),
            None => name.to_lowercase(),
        })
        .collect();
    expected.sort();
    expected.dedup();
    let hint = match expected.len() {
        1..=5 => format!("; expected {}", expected.join(" or ")),
        _ => String::new(),
    };
    Error::at(pos, format!("syntax error: unexpected {found}{hint}"))
}

fn describe(token: Token) -> String {
    match token {
        Token::Identifier(text) | Token::Operator(text) | Token::Unary(text) => format!("`{text}`"),
        Token::Word(word) => format!("`{}`", word.text()),
        Token::Integer(_) | Token::Real(_) => "number".into(),
        Token::Character(_) => "character".into(),
        Token::String(_) => "string".into(),
    }
}

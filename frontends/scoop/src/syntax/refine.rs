//! A pass over the tokens that makes the grammar LR(1) although semicolons are optional.
//!
//! A token that can both continue a construct and start the next one, such as `(` or `-`, is
//! split in two by its neighbours. Notes and obsolete marks, which mean nothing, are dropped.

use super::token::{Lexeme, Token, Word};

pub fn refine<'a>(lexemes: &[Lexeme<'a>]) -> Vec<Lexeme<'a>> {
    let mut lexemes = without_notes(lexemes);
    let partners = partners(&lexemes);
    for index in 0..lexemes.len() {
        lexemes[index].token = refined(&lexemes, &partners, index);
        if lexemes[index].token == Token::Word(Word::As)
            && let Some(test) = object_test_before(&lexemes, &partners, index)
        {
            lexemes[test].token = Token::Word(Word::BindingAttached);
        }
    }
    lexemes
}

fn token<'a>(lexemes: &[Lexeme<'a>], index: usize) -> Option<Token<'a>> {
    lexemes.get(index).map(|lexeme| lexeme.token)
}

fn word(lexemes: &[Lexeme], index: usize) -> Option<Word> {
    match token(lexemes, index) {
        Some(Token::Word(word)) => Some(word),
        _ => None,
    }
}

/// Also joins `and then` and `or else`, and reads keywords as names where only a name can be.
fn without_notes<'a>(lexemes: &[Lexeme<'a>]) -> Vec<Lexeme<'a>> {
    let mut kept: Vec<Lexeme> = Vec::with_capacity(lexemes.len());
    let (mut index, mut once_per_process) = (0, false);
    while let Some(&(mut lexeme)) = lexemes.get(index) {
        index += 1;
        let next = word(lexemes, index);
        match lexeme.token {
            Token::Word(newer @ (Word::Note | Word::Assign | Word::Some | Word::Attribute))
                if matches!(
                    next,
                    Some(Word::Colon | Word::Becomes | Word::Dot | Word::Comma)
                ) || word(&kept, kept.len().wrapping_sub(1)) == Some(Word::Dot) =>
            {
                lexeme.token = Token::Identifier(newer.text());
            }
            Token::Word(Word::Note) => {
                let end = end_of_notes(lexemes, index);
                once_per_process |= lexemes[index..end].windows(3).any(|note| {
                    note[0].token == Token::Identifier("once_status")
                        && matches!(
                            note[2].token,
                            Token::Identifier("global") | Token::String("global")
                        )
                });
                index = end;
                continue;
            }
            // The old way to write `once ("PROCESS")`.
            Token::Word(Word::Once) if std::mem::take(&mut once_per_process) => {
                let key = [
                    Token::Word(Word::Paren),
                    Token::String("process"),
                    Token::Word(Word::CloseParen),
                ];
                kept.push(lexeme);
                kept.extend(key.map(|token| Lexeme { token, ..lexeme }));
                continue;
            }
            Token::Word(Word::Obsolete)
                if matches!(token(lexemes, index), Some(Token::String(_))) =>
            {
                index += 1;
                continue;
            }
            Token::Word(Word::Convert)
                if matches!(
                    token(&kept, kept.len().wrapping_sub(1)),
                    Some(Token::String(_))
                ) && word(&kept, kept.len().wrapping_sub(2)) == Some(Word::Alias) =>
            {
                lexeme.token = Token::Word(Word::AliasConvert);
            }
            // A mark on a formal generic. Anywhere else the word is an ordinary name.
            Token::Identifier("reference")
                if matches!(token(lexemes, index), Some(Token::Identifier(_)))
                    && matches!(
                        word(&kept, kept.len().wrapping_sub(1)),
                        Some(Word::Bracket | Word::Comma)
                    ) =>
            {
                continue;
            }
            Token::Operator("and") if next == Some(Word::Then) => {
                lexeme.token = Token::Operator("and then");
                index += 1;
            }
            Token::Operator("or") if next == Some(Word::Else) => {
                lexeme.token = Token::Operator("or else");
                index += 1;
            }
            _ => {}
        }
        kept.push(lexeme);
    }
    kept
}

fn end_of_notes(lexemes: &[Lexeme], mut index: usize) -> usize {
    loop {
        let follows_separator = matches!(word(lexemes, index - 1), Some(Word::Colon | Word::Comma));
        match token(lexemes, index) {
            Some(Token::Word(Word::Colon | Word::Comma | Word::Semicolon | Word::Dot)) => {}
            Some(Token::Word(Word::Brace | Word::CloseBrace | Word::True | Word::False)) => {}
            Some(Token::Word(_)) if follows_separator => {}
            Some(Token::Word(_)) | None => return index,
            Some(_) => {}
        }
        index += 1;
    }
}

/// For each bracket of any shape, the index of its partner; for other tokens, their own.
fn partners(lexemes: &[Lexeme]) -> Vec<usize> {
    let mut partners: Vec<usize> = (0..lexemes.len()).collect();
    let mut open = Vec::new();
    for index in 0..lexemes.len() {
        match word(lexemes, index) {
            Some(Word::Paren | Word::Bracket | Word::Brace | Word::Array) => open.push(index),
            Some(Word::CloseParen | Word::CloseBracket | Word::CloseBrace | Word::CloseArray) => {
                if let Some(start) = open.pop() {
                    partners.swap(start, index);
                }
            }
            _ => {}
        }
    }
    partners
}

fn ends_operand(token: Option<Token>) -> bool {
    use Word::*;
    match token {
        Option::Some(Token::Word(word)) => matches!(
            word,
            CloseParen
                | CloseBracket
                | CloseArray
                | Current
                | Result
                | Precursor
                | True
                | False
                | Void
                | End
        ),
        Option::Some(Token::Operator(_) | Token::Unary(_)) | None => false,
        Option::Some(_) => true,
    }
}

fn refined<'a>(lexemes: &[Lexeme<'a>], partners: &[usize], index: usize) -> Token<'a> {
    let Lexeme {
        token: this,
        starts_line,
        ..
    } = lexemes[index];
    let before = index.wrapping_sub(1);
    let (previous, next) = (token(lexemes, before), token(lexemes, index + 1));
    let after_precursor = word(lexemes, before) == Some(Word::CloseBrace)
        && word(lexemes, partners[before].wrapping_sub(1)) == Some(Word::Precursor);
    let continues = ends_operand(previous) || after_precursor;
    let refined = match this {
        Token::Operator("@") if !continues || starts_line => Word::Cursor,
        Token::Operator(operator) if !continues && is_prefix(operator) => {
            return Token::Unary(operator);
        }
        Token::Word(Word::Paren) => {
            let is_call = match previous {
                Some(Token::Word(Word::Once | Word::Debug)) => {
                    matches!(next, Some(Token::String(_) | Token::Word(Word::CloseParen)))
                }
                Some(Token::Identifier(_) | Token::Word(Word::Precursor)) if starts_line => {
                    word(lexemes, partners[index] + 1) != Some(Word::Dot)
                }
                _ => continues && !starts_line,
            };
            if is_call {
                Word::CallParen
            } else {
                Word::Paren
            }
        }
        Token::Word(Word::Bracket)
            if continues && (!starts_line || matches!(previous, Some(Token::Identifier(_)))) =>
        {
            Word::IndexBracket
        }
        Token::Word(Word::Brace) => brace(lexemes, index, partners[index]),
        Token::Word(Word::Once) if matches!(next, Some(Token::String(_))) => Word::OnceString,
        Token::Word(Word::End) if ends_class(lexemes, index) => Word::ClassEnd,
        _ => return this,
    };
    Token::Word(refined)
}

fn is_prefix(operator: &str) -> bool {
    matches!(operator, "+" | "-") || super::build::is_free_operator(operator)
}

fn brace(lexemes: &[Lexeme], open: usize, close: usize) -> Word {
    let previous = word(lexemes, open.wrapping_sub(1));
    let after_region = previous == Some(Word::Greater)
        && word(lexemes, open.wrapping_sub(4)) == Some(Word::Create);
    let names_type = matches!(
        previous,
        Some(
            Word::Create
                | Word::Precursor
                | Word::Agent
                | Word::Like
                | Word::Feature
                | Word::Inherit
                | Word::Arrow
        )
    );
    if names_type || after_region {
        return Word::Brace;
    }
    let is_number = |index| {
        matches!(
            token(lexemes, index),
            Some(Token::Integer(_) | Token::Real(_))
        )
    };
    match token(lexemes, close + 1) {
        Some(Token::Word(Word::Dot)) => Word::StaticBrace,
        _ if previous == Some(Word::Attached) => Word::Brace,
        Some(Token::Operator("+" | "-")) if is_number(close + 2) => Word::ConstantBrace,
        Some(Token::Word(
            Word::Array | Word::Bracket | Word::Question | Word::True | Word::False,
        ))
        | Some(Token::Integer(_) | Token::Real(_) | Token::Character(_) | Token::String(_)) => {
            Word::ConstantBrace
        }
        _ => Word::ValueBrace,
    }
}

fn ends_class(lexemes: &[Lexeme], end: usize) -> bool {
    let is_mark = |index: &usize| {
        matches!(
            word(lexemes, *index),
            Some(
                Word::Deferred
                    | Word::Expanded
                    | Word::Frozen
                    | Word::External
                    | Word::Once
                    | Word::Semicolon
            )
        )
    };
    let next = (end + 1..).find(|index| !is_mark(index)).unwrap_or(end);
    // `class` is also a postcondition, but then no class name follows on its line.
    let names_class = lexemes.get(next + 1).is_some_and(|name| {
        matches!(name.token, Token::Identifier(_)) && word(lexemes, next + 2) != Some(Word::Colon)
    });
    next == lexemes.len() || word(lexemes, next) == Some(Word::Class) && names_class
}

/// The `attached` that the `as` at `index` belongs to.
fn object_test_before(lexemes: &[Lexeme], partners: &[usize], mut index: usize) -> Option<usize> {
    loop {
        index = index.checked_sub(1)?;
        match lexemes[index].token {
            Token::Word(Word::Attached) => return Some(index),
            _ if partners[index] < index => index = partners[index],
            Token::Word(
                Word::Dot
                | Word::Current
                | Word::Result
                | Word::Precursor
                | Word::Void
                | Word::Cursor
                | Word::Create
                | Word::Agent
                | Word::Old
                | Word::True
                | Word::False,
            ) => {}
            Token::Word(_) => return None,
            _ => {}
        }
    }
}

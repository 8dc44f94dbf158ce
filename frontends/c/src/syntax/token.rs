//! Tokens, and ways to walk over balanced runs of them.

use scoopc_ir::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Name,
    Number,
    Character,
    Text,
    Mark,
    Keyword,
    /// A keyword that says something of a type, such as `long` or `struct`.
    Type,
    /// Any other keyword among a declaration's specifiers, such as `const` or `static`.
    Qualifier,
    /// A keyword whose operands are in parentheses, and are no plain expressions.
    Special,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    /// A keyword has its standard spelling.
    pub text: &'a str,
    pub class: Class,
    pub span: Span,
    /// How many tokens this one stands for: from an opening bracket, all up to its partner.
    pub extent: u32,
    /// The greatest alignment of a member that `#pragma pack` allows here, or 0.
    pub packing: u8,
}

/// The text of the token that stands for a directive of OpenMP.
pub const OPEN_MP: &str = "#pragma omp";

pub type Tokens<'a> = &'a [Token<'a>];

pub fn classify(word: &str) -> (&str, Class) {
    use Class::*;
    let plain = word
        .strip_prefix("__")
        .map(|rest| rest.strip_suffix("__").unwrap_or(rest));
    match plain.unwrap_or(word) {
        plain @ ("signed" | "typeof") => return (plain, Type),
        plain @ ("const" | "volatile" | "restrict" | "inline") => return (plain, Qualifier),
        "asm" => return ("asm", Special),
        _ => {}
    }
    match word {
        "if" | "else" | "while" | "do" | "for" | "switch" | "case" | "default" | "break"
        | "continue" | "goto" | "return" | "sizeof" | "__extension__" => (word, Keyword),
        "void" | "char" | "short" | "int" | "long" | "unsigned" | "float" | "double" | "_Bool"
        | "struct" | "union" | "enum" => (word, Type),
        "_Complex" | "__int128" | "__int128_t" | "__uint128_t" | "__float128" | "_Float32"
        | "_Float32x" | "_Float64" | "_Float64x" | "_Float128" | "__builtin_va_list"
        | "__auto_type" | "_Float16" | "__float80" | "_Decimal32" | "_Decimal64"
        | "_Decimal128" => (word, Type),
        "__complex__" | "__complex" => ("_Complex", Type),
        "typedef" | "extern" | "static" | "auto" | "register" | "_Noreturn" | "_Atomic"
        | "_Alignas" | "_Thread_local" => (word, Qualifier),
        "__thread" => ("_Thread_local", Qualifier),
        "__attribute__" | "__attribute" => ("__attribute__", Qualifier),
        "_Alignof" | "__alignof__" | "__alignof" => ("_Alignof", Special),
        "_Generic"
        | "_Static_assert"
        | "__label__"
        | "__builtin_offsetof"
        | "__builtin_va_arg"
        | "__builtin_types_compatible_p" => (word, Special),
        _ => (word, Name),
    }
}

/// The text of a token, or nothing past the end.
pub fn text_at<'a>(tokens: Tokens<'a>, index: usize) -> &'a str {
    tokens.get(index).map_or("", |token| token.text)
}

/// The index after the token, or after the bracketed group that it opens.
pub fn after(tokens: Tokens, index: usize) -> usize {
    index + tokens.get(index).map_or(0, |token| token.extent as usize)
}

/// What the brackets that open at `index` hold. Nothing, if none do.
pub fn inside<'a>(tokens: Tokens<'a>, index: usize) -> Tokens<'a> {
    let end = after(tokens, index).saturating_sub(1);
    tokens.get(index + 1..end).unwrap_or_default()
}

/// The indices of the tokens outside brackets, and of the outermost opening brackets.
pub fn outermost(tokens: Tokens) -> impl Iterator<Item = usize> {
    let all = std::iter::successors(Some(0), |&index| Some(after(tokens, index)));
    all.take_while(|&index| index < tokens.len())
}

/// The parts between the separators outside brackets. A last part that is empty is left out.
pub fn split<'a>(tokens: Tokens<'a>, separator: &str) -> Vec<Tokens<'a>> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for index in outermost(tokens).filter(|&index| tokens[index].text == separator) {
        parts.push(&tokens[start..index]);
        start = index + 1;
    }
    parts.extend(Some(&tokens[start..]).filter(|last| !last.is_empty()));
    parts
}

/// The GNU attributes outside brackets: names without underscores, and arguments.
pub fn attributes<'a>(tokens: Tokens<'a>) -> impl Iterator<Item = (&'a str, Tokens<'a>)> {
    outermost(tokens)
        .filter(|&index| tokens[index].text == "__attribute__")
        .flat_map(|index| split(inside(tokens, index + 2), ","))
        .map(|attribute| {
            (
                text_at(attribute, 0).trim_matches('_'),
                inside(attribute, 1),
            )
        })
}

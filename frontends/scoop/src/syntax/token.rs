//! Tokens.

use crate::error::Pos;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    Identifier(&'a str),
    Integer(i128),
    Real(f64),
    Character(char),
    String(&'a str),
    /// Any operator without a token of its own.
    Operator(&'a str),
    /// An operator that has no left operand.
    Unary(&'a str),
    Word(Word),
}

#[derive(Clone, Copy, Debug)]
pub struct Lexeme<'a> {
    pub token: Token<'a>,
    pub pos: Pos,
    pub starts_line: bool,
}

macro_rules! words {
    ($($word:ident $text:literal)*; $($(#[$doc:meta])* $refined:ident $refined_text:literal)*) => {
        /// A keyword or a punctuation mark.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Word {
            $($word,)*
            $($(#[$doc])* $refined,)*
        }

        impl Word {
            pub fn from_text(text: &str) -> Option<Word> {
                match text {
                    $($text => Some(Word::$word),)*
                    "creation" => Some(Word::Create),
                    "indexing" => Some(Word::Note),
                    _ => None,
                }
            }

            pub fn text(self) -> &'static str {
                match self {
                    $(Word::$word => $text,)*
                    $(Word::$refined => $refined_text,)*
                }
            }
        }
    };
}

words! {
    Across "across" Agent "agent" Alias "alias" All "all" As "as" Assign "assign"
    Attached "attached" Attribute "attribute" Check "check" Class "class" Convert "convert"
    Create "create" Current "current" Debug "debug" Deferred "deferred" Detachable "detachable"
    Do "do" Else "else" Elseif "elseif" End "end" Ensure "ensure" Expanded "expanded"
    Export "export" External "external" False "false" Feature "feature" From "from"
    Frozen "frozen" If "if" Infix "infix" Inherit "inherit" Inspect "inspect"
    Invariant "invariant" Is "is" Like "like" Local "local" Loop "loop" Note "note"
    Obsolete "obsolete" Old "old" Once "once" Precursor "precursor" Prefix "prefix"
    Redefine "redefine" Rename "rename" Require "require" Rescue "rescue" Result "result"
    Retry "retry" Select "select" Separate "separate" Some "some" Then "then" True "true"
    Undefine "undefine" Unique "unique" Until "until" Variant "variant" Void "void" When "when"
    Becomes ":=" Attempt "?=" Colon ":" Semicolon ";" Comma "," Dot "." Range ".." Arrow "->"
    Paren "(" CloseParen ")" Bracket "[" CloseBracket "]" Brace "{" CloseBrace "}" Array "<<"
    CloseArray ">>" Question "?" Bang "!" Dollar "$" Equal "=" Less "<" Greater ">" ForAll "∀"
    Exists "∃" Bar "¦" Repeat "⟳" CloseRepeat "⟲";

    /// Opens actual arguments.
    CallParen "("
    /// Opens actual generics or indexes.
    IndexBracket "["
    /// Opens the type of `{T}.f`.
    StaticBrace "{"
    /// Opens the type of `{T} 1`.
    ConstantBrace "{"
    /// Opens `{T}` as an expression.
    ValueBrace "{"
    /// The `@` of `@ x`.
    Cursor "@"
    /// The `once` of `once "text"`.
    OnceString "once"
    /// The `attached` of a test that has an `as`.
    BindingAttached "attached"
    /// The `convert` after an alias.
    AliasConvert "convert"
    /// The last `end` of a class.
    ClassEnd "end"
}

//! Parses types and expressions.

use super::cursor::{Cursor, Parsed};
use super::operators::PLAIN_OPERATORS;
use crate::{Expr, Op, Proc, Type, Value, Var};

/// Keeps the recursion of the parser, and of all that reads its result, within the stack.
const MAX_NESTING: usize = 500;

const TYPES: [(&str, Type); 14] = [
    ("bool", Type::Bool),
    ("i8", Type::int(8, true)),
    ("i16", Type::int(16, true)),
    ("i32", Type::I32),
    ("i64", Type::I64),
    ("u8", Type::int(8, false)),
    ("u16", Type::int(16, false)),
    ("u32", Type::U32),
    ("u64", Type::int(64, false)),
    ("f32", Type::F32),
    ("f64", Type::F64),
    ("text", Type::Text),
    ("ref", Type::Ref),
    ("addr", Type::Addr),
];

impl Cursor<'_> {
    pub fn ty(&mut self) -> Parsed<Type> {
        self.eat_one_of(&TYPES)
            .map_or_else(|| self.expected("a type"), Ok)
    }

    pub fn eat_var(&mut self, proc: &Proc) -> Parsed<Option<Var>> {
        match self.peek_id() {
            Some(var) if !proc.vars.is_valid(var) => self.error(format!("{var} is not declared")),
            _ => Ok(self.eat_id()),
        }
    }

    pub fn expr(&mut self, proc: &Proc) -> Parsed<Expr> {
        self.nested_expr(proc, 0)
    }

    fn nested_expr(&mut self, proc: &Proc, depth: usize) -> Parsed<Expr> {
        if depth > MAX_NESTING {
            return self.error(format!("expressions nest at most {MAX_NESTING} deep"));
        }
        let Some(op) = self.eat_operator()? else {
            return self.leaf(proc);
        };
        let operands = self.list(|cursor| cursor.nested_expr(proc, depth + 1))?;
        match operands.first() {
            Some(first) => Ok(Expr::Apply(op, first.ty(proc), operands.into())),
            None => self.error(format!("`{op}` needs operands")),
        }
    }

    fn eat_operator(&mut self) -> Parsed<Option<Op>> {
        Ok(if self.eat("to") {
            Some(Op::To(self.ty()?))
        } else if self.eat("is") {
            Some(Op::Is(self.id()?))
        } else {
            self.eat_one_of(&PLAIN_OPERATORS)
        })
    }

    fn leaf(&mut self, proc: &Proc) -> Parsed<Expr> {
        if let Some(var) = self.eat_var(proc)? {
            return Ok(Expr::Var(var));
        }
        if let Some(text) = self.eat_string()? {
            return Ok(Expr::Const(Type::Text, Value::text(&text)));
        }
        if let Some(block) = self.eat_id::<crate::BlockId>() {
            let offset = self.after("+", |cursor| cursor.word("an offset"))?;
            return Ok(Expr::Const(Type::Addr, block.address(offset.unwrap_or(0))));
        }
        let constant = match self.peek() {
            "true" => Expr::bool(true),
            "false" => Expr::bool(false),
            "null" => Expr::NULL,
            word if word.starts_with(|c: char| c == '-' || c.is_ascii_digit()) => number(word)
                .map_or_else(|| self.expected("a number within its type's range"), Ok)?,
            _ => return self.expected("an expression"),
        };
        self.advance();
        Ok(constant)
    }
}

fn number(word: &str) -> Option<Expr> {
    let (digits, suffix) = word.split_once('_').unwrap_or((word, "i32"));
    let ty = TYPES.iter().find(|entry| entry.0 == suffix)?.1;
    let value = match (ty, digits.strip_prefix("0x")) {
        (Type::Int(int), None) => {
            let number: i128 = digits.parse().ok()?;
            let fits = (int.min()..=int.max()).contains(&number);
            fits.then_some(Value::Bits(number as i64))?
        }
        (Type::Addr, None) => Value::Bits(digits.parse().ok()?),
        (Type::F32, None) => Value::real(digits.parse::<f32>().ok()?.into()),
        (Type::F64, None) => Value::real(digits.parse().ok()?),
        (Type::F32 | Type::F64, Some(bits)) => {
            Value::Bits(u64::from_str_radix(bits, 16).ok()? as i64)
        }
        _ => return None,
    };
    Some(Expr::Const(ty, value))
}

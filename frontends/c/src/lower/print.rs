//! `printf` with a literal format becomes an output of pure text, which costs a search nothing.

use super::body::int;
use super::convert::VOID;
use super::intrinsic::Arguments;
use super::order::Siblings;
use super::place::Term;
use super::{Compiler, Operand};
use crate::error::Result;
use crate::syntax::Node;
use crate::types::*;
use scoopc_ir::*;

enum Piece<'f> {
    Text(&'f [u8]),
    /// The letter and flags, the width, the precision, and the letters that give the size.
    Conversion([i64; 3], &'f [u8]),
}

/// None if the format needs the library's general routine.
fn pieces(mut format: &[u8]) -> Option<Vec<Piece<'_>>> {
    fn take<'f>(format: &mut &'f [u8], belongs: impl Fn(&u8) -> bool) -> &'f [u8] {
        let (taken, rest) = format.split_at(format.iter().take_while(|it| belongs(it)).count());
        *format = rest;
        taken
    }
    let number = |format: &mut &[u8]| {
        take(format, u8::is_ascii_digit)
            .iter()
            .fold(0, |sum, digit| {
                (sum * 10 + i64::from(digit - b'0')).min(1 << 20)
            })
    };
    let mut pieces = Vec::new();
    loop {
        pieces.push(Piece::Text(take(&mut format, |&byte| byte != b'%')));
        if format.split_off_first().is_none() {
            return Some(pieces);
        }
        let flag = |byte: &u8| FORMAT_FLAGS.find(char::from(*byte));
        let flags = take(&mut format, |byte| flag(byte).is_some())
            .iter()
            .filter_map(flag)
            .fold(0, |flags, index| flags | 256 << index);
        let width = number(&mut format);
        let precision = if take(&mut format, |&byte| byte == b'.').is_empty() {
            -1
        } else {
            number(&mut format)
        };
        let size = take(&mut format, |byte| b"hlzjt".contains(byte));
        pieces.push(match format.split_off_first()? {
            b'%' => Piece::Text(b"%"),
            &letter if b"diouxXcpsfFeEgG".contains(&letter) => {
                Piece::Conversion([flags | i64::from(letter), width, precision], size)
            }
            _ => return None,
        });
    }
}

/// Each character of a thread's output stands for one byte.
fn text(bytes: &[u8]) -> Expr {
    Expr::Const(
        Type::Text,
        Value::text(
            &bytes
                .iter()
                .map(|&byte| char::from(byte))
                .collect::<String>(),
        ),
    )
}

impl<'a> Compiler<'a> {
    /// The library's form of the function for a format that is a literal, and whose conversions are all exact.
    pub(super) fn for_plain_format(
        &self,
        function: &str,
        arguments: Arguments<'a>,
    ) -> Option<&'static str> {
        let (name, position, letters) = match function {
            "sprintf" => ("__scoopc_plain_sprintf", 1, "diouxXcsfFeEgG"),
            "snprintf" => ("__scoopc_plain_snprintf", 2, "diouxXcsfFeEgG"),
            "sscanf" => ("__scoopc_plain_sscanf", 1, "diouxXcs"),
            _ => return None,
        };
        let is_plain = |piece: &Piece| match *piece {
            Piece::Text(_) => true,
            Piece::Conversion([code, _, precision], size) => {
                let letter = char::from(code as u8);
                letters.contains(letter)
                    && (size.is_empty() || !"cs".contains(letter))
                    && (function != "sscanf" || code < 256 && precision < 0)
            }
        };
        let format = self.literal(arguments.get(position))?;
        pieces(&format)?.iter().all(is_plain).then_some(name)
    }

    pub(super) fn print(
        &mut self,
        function: &str,
        arguments: Arguments<'a>,
    ) -> Result<Option<Operand<'a>>> {
        let (span, position) = (self.body.span, usize::from(function == "fprintf"));
        if !self.is_plain_console(&arguments[..position.min(arguments.len())])? {
            return Ok(None);
        }
        let (format, rest) = match self.literal(arguments.get(position)) {
            _ if function == "puts" => (b"%s\n".to_vec(), arguments),
            Some(format) => (format, &arguments[position + 1..]),
            None => return Ok(None),
        };
        let conversions = |pieces: &Vec<Piece>| {
            pieces
                .iter()
                .filter(|it| matches!(it, Piece::Conversion(..)))
                .count()
        };
        let Some(pieces) = pieces(&format).filter(|pieces| conversions(pieces) == rest.len())
        else {
            return Ok(None);
        };
        for stream in &arguments[..position] {
            if !self.is_standard_stream(stream)? {
                let stream = self.value(stream)?;
                self.body.span = span;
                self.call_library("__scoopc_require_stream", vec![stream])?;
            }
        }
        let values = self.unsequenced(
            &arguments[position],
            (Siblings::Arguments, rest.len()),
            &mut |this, index| this.printed(&rest[index]).map(Term::from),
        )?;
        let values = values
            .into_iter()
            .map(|term| self.load(term))
            .collect::<Result<Vec<_>>>()?;
        self.body.span = span;
        let mut values = rest.iter().zip(values);
        let mut line = text(b"");
        for piece in pieces {
            let more = match piece {
                Piece::Text(bytes) => text(bytes),
                Piece::Conversion(numbers, size) => {
                    let Some((node, value)) = values.next() else {
                        break;
                    };
                    match (numbers, self.literal(Some(node))) {
                        ([code, 0, -1], Some(bytes)) if code == b's'.into() => text(&bytes),
                        ([code, ..], _) if code as u8 == b's' => {
                            self.body
                                .emit(Action::Output(std::mem::replace(&mut line, text(b""))));
                            let numbers = numbers.map(|it| Operand {
                                expr: int(Type::I32, it),
                                ty: INT,
                            });
                            self.call_library(
                                "__scoopc_print_string",
                                [value].into_iter().chain(numbers).collect(),
                            )?;
                            continue;
                        }
                        _ => self.formatted(value, numbers, size)?,
                    }
                }
            };
            line = self.body.apply(Op::Add, [line, more]);
        }
        self.body.emit(Action::Output(line));
        Ok(Some(VOID))
    }

    pub(super) fn is_standard_stream(&mut self, stream: &'a Node<'a>) -> Result<bool> {
        Ok(match stream.name() {
            Some(name @ ("stdout" | "stderr")) => {
                self.body.local(name).is_none() && self.users_definition(name)?.is_none()
            }
            _ => false,
        })
    }

    /// Whether the stream, or without one `stdout`, is sure to be the console, where printing has no
    /// other effect.
    fn is_plain_console(&mut self, stream: Arguments<'a>) -> Result<bool> {
        let is_standard = (stream.first()).map_or(Ok(true), |it| self.is_standard_stream(it))?;
        // Without other streams, every stream is the console.
        let is_console = is_standard || !self.uses("__scoopc_stream");
        Ok(is_console && !self.uses("__scoopc_watch_console"))
    }

    /// An address that is cast only to be printed needs no number.
    fn printed(&mut self, node: &'a Node<'a>) -> Result<Operand<'a>> {
        if node.kind != "cast_expression" {
            return self.value(node).map(Operand::opaque);
        }
        let (ty, value) = (
            self.type_name(node.child("type")?)?,
            self.value(node.child("value")?)?.opaque(),
        );
        match (value.ty, ty) {
            (Ty::Pointer(_), Ty::Integer(integer)) => Ok(Operand {
                expr: self.body.to(Type::Int(integer.int), value.expr),
                ty,
            }),
            _ => self.convert(value, ty),
        }
    }

    fn formatted(&mut self, value: Operand<'a>, numbers: [i64; 3], size: &[u8]) -> Result<Expr> {
        let rank = match size {
            b"hh" => Rank::Byte,
            b"h" => Rank::Short,
            b"" if numbers[0] as u8 != b'p' => Rank::Int,
            b"ll" | b"j" => Rank::LongLong,
            _ => Rank::Long,
        };
        let takes_real = b"fFeEgG".contains(&(numbers[0] as u8));
        if takes_real != matches!(value.ty, Ty::Float | Ty::Double) && !self.options.is_task {
            let what = "a format whose conversion does not fit the type of its argument";
            self.check(Expr::bool(false), Kind::Memory, what.to_owned());
        }
        let ty = match numbers[0] as u8 {
            _ if takes_real && value.ty.is_arithmetic() => Ty::Double,
            letter => self
                .layouts
                .model
                .integer(rank, matches!(letter, b'd' | b'i')),
        };
        // An address shows its offset.
        let number = match (value.ty.scalar(), ty.scalar()) {
            (Some(_), Some(scalar)) if ty == Ty::Double => self.coerce(value.expr, scalar),
            (Some(_), Some(scalar)) => self.body.to(scalar, value.expr),
            _ => return self.error("this cannot be printed"),
        };
        let [code, width, precision] = numbers.map(|it| int(Type::I32, it));
        Ok(self
            .body
            .apply(Op::Format, [number, code, width, precision]))
    }

    /// `__scoopc_format(number, code, width, precision, index)`: a character, or 0 past the end.
    pub(super) fn formatted_character(&mut self, arguments: Arguments<'a>) -> Result<Operand<'a>> {
        let ty = arguments.first().map_or(Ok(INT), |it| {
            self.detached(|this| this.value(it)).map(|it| it.ty)
        })?;
        let [number, code, width, precision, index] =
            self.arguments(arguments, [ty, INT, INT, INT, INT])?;
        let text = self
            .body
            .apply(Op::Format, [number, code, width, precision]);
        Ok(Operand {
            expr: self.body.apply(Op::CharAt, [text, index]),
            ty: UNSIGNED,
        })
    }
}

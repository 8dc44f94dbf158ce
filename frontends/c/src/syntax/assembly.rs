//! Reads the text of x86 inline assembly, in AT&T's syntax.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Argument<'t> {
    /// `%0` or `%[name]`, with the bytes that a modifier such as `k` selects.
    Operand(&'t str, Option<u8>),
    /// A register, by its letter in constraints, and the bytes that its name selects.
    Register(char, u8),
    Immediate(i64),
    /// A displacement from the address in an operand.
    Indirect(i64, &'t str),
    /// Somewhere near the stack pointer.
    Stack,
}

pub struct Instruction<'t> {
    pub is_locked: bool,
    pub mnemonic: &'t str,
    pub arguments: Vec<Argument<'t>>,
}

/// None if the text has anything else, such as a label. Only a statement with operands doubles the
/// `%` of a register.
pub fn instructions(text: &str, has_operands: bool) -> Option<Vec<Instruction<'_>>> {
    let lines = text
        .lines()
        .map(|line| line.split_once('#').map_or(line, |it| it.0));
    let (mut result, mut prefix) = (Vec::new(), "");
    for mut rest in lines.flat_map(|line| line.split(';')).map(str::trim) {
        while !rest.is_empty() {
            let (word, after) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
            rest = after.trim();
            if matches!(word, "lock" | "rep") && prefix.is_empty() {
                prefix = word;
                continue;
            } else if prefix == "rep" && word != "nop" {
                return None;
            }
            let arguments = std::mem::take(&mut rest).split_terminator(',');
            result.push(Instruction {
                is_locked: std::mem::take(&mut prefix) == "lock",
                mnemonic: word,
                arguments: arguments
                    .map(|it| argument(it.trim(), has_operands))
                    .collect::<Option<_>>()?,
            });
        }
    }
    prefix.is_empty().then_some(result)
}

fn number(text: &str) -> Option<i64> {
    let (sign, digits) = text
        .strip_prefix('-')
        .map_or((1, text), |digits| (-1, digits));
    let size = match digits.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16),
        None => u64::from_str_radix(digits, if digits.starts_with('0') { 8 } else { 10 }),
    };
    Some((size.ok()? as i64).wrapping_mul(sign))
}

/// The bytes that a suffix of a mnemonic stands for.
pub fn suffix_bytes(suffix: &str) -> Option<u8> {
    match suffix {
        "b" => Some(1),
        "w" => Some(2),
        "l" => Some(4),
        "q" => Some(8),
        _ => None,
    }
}

pub fn register(name: &str) -> Option<Argument<'_>> {
    let (bytes, stem) = match name.split_at_checked(1)? {
        ("r", stem) => (8, stem),
        ("e", stem) => (4, stem),
        (stem @ ("a" | "b" | "c" | "d"), "l") => {
            return Some(Argument::Register(stem.chars().next()?, 1));
        }
        _ => (2, name),
    };
    let letters = [
        ("ax", 'a'),
        ("bx", 'b'),
        ("cx", 'c'),
        ("dx", 'd'),
        ("si", 'S'),
        ("di", 'D'),
    ];
    letters
        .iter()
        .find(|it| it.0 == stem)
        .map(|it| Argument::Register(it.1, bytes))
}

fn argument(text: &str, has_operands: bool) -> Option<Argument<'_>> {
    let register_mark = if has_operands { "%%" } else { "%" };
    if let Some(digits) = text.strip_prefix('$') {
        return number(digits).map(Argument::Immediate);
    } else if let Some((displacement, base)) =
        text.strip_suffix(')').and_then(|it| it.split_once('('))
    {
        let displacement = if displacement.is_empty() {
            0
        } else {
            number(displacement)?
        };
        if matches!(base.strip_prefix(register_mark), Some("rsp" | "esp")) {
            return Some(Argument::Stack);
        }
        return match argument(base, has_operands)? {
            Argument::Operand(name, None) => Some(Argument::Indirect(displacement, name)),
            _ => None,
        };
    } else if let Some(name) = text.strip_prefix(register_mark) {
        return register(name);
    }
    let reference = text.strip_prefix('%')?;
    let (bytes, name) = match reference.split_at_checked(1)? {
        ("k", name) => (Some(4), name),
        (letter @ ("b" | "w" | "q"), name) => (suffix_bytes(letter), name),
        _ => (None, reference),
    };
    Some(Argument::Operand(name.trim_matches(['[', ']']), bytes))
}

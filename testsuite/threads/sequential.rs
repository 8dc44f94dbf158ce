//! Random sequential programs print the same under `run` as when `cc` has compiled them.

use crate::support::{Scratch, seeds};
use fastrand::Rng;

const TYPES: [&str; 11] = [
    "_Bool",
    "char",
    "signed char",
    "byte",
    "short",
    "unsigned short",
    "int",
    "unsigned",
    "long",
    "wide",
    "long long",
];
const SCALARS: usize = 6;
const FUNCTIONS: usize = 3;
/// Each compiles to one run of `cc`.
const PROGRAMS_IN_A_FILE: u64 = 8;

/// No expression that it makes has an effect or undefined behaviour.
struct Generator {
    random: Rng,
    /// Makes the names of one program in a file.
    tag: u64,
    /// The functions that may be called.
    callable: usize,
    labels: usize,
}

impl Generator {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.random.usize(..choices.len())]
    }

    fn place(&mut self, depth: u32) -> String {
        let tag = self.tag;
        match self.random.u8(..if depth == 0 { 6 } else { 9 }) {
            0 => format!("g{tag}_{}", self.random.usize(..SCALARS)),
            1 | 2 => self.pick(&["a", "b", "c"]).to_owned(),
            3 => format!(
                "r{tag}.{}",
                self.pick(&[
                    "small",
                    "bits",
                    "signed_bits",
                    "large",
                    "inner.whole",
                    "inner.bytes[1]",
                    "inner.halves[1]"
                ])
            ),
            4 => format!(
                "own.{}",
                self.pick(&["small", "bits", "signed_bits", "large"])
            ),
            5 => self
                .pick(&["(*p)", "q->large", "q->bits", "p[-1]"])
                .to_owned(),
            6 => format!("table{tag}[{} & 3]", self.expression(depth - 1)),
            7 => format!("(*(table{tag} + ({} & 3)))", self.expression(depth - 1)),
            _ => format!(
                "grid[{} & 1][{} & 1]",
                self.expression(depth - 1),
                self.expression(depth - 1)
            ),
        }
    }

    fn constant(&mut self) -> String {
        let notable = [
            "0",
            "1",
            "2",
            "7",
            "127",
            "128",
            "255",
            "0x7fff",
            "65535",
            "2147483647",
            "0x80000000",
            "2147483648",
            "3u",
            "5l",
            "017",
            "'a'",
            "'\\377'",
            "0xffffffffffffffff",
            "1ull",
        ];
        self.pick(&notable).to_owned()
    }

    fn expression(&mut self, depth: u32) -> String {
        if depth == 0 {
            return if self.random.u8(..3) == 0 {
                self.constant()
            } else {
                self.place(0)
            };
        }
        let [a, b] = [(); 2].map(|()| self.expression(depth - 1));
        match self.random.u8(..13) {
            0 | 1 => format!(
                "({a} {} {b})",
                self.pick(&["&", "|", "^", "<", "<=", ">", ">=", "==", "!=", "&&", "||"])
            ),
            2 => format!(
                "(({})({a}) {} (1ull * {b}))",
                self.pick(&TYPES),
                self.pick(&["+", "-", "*"])
            ),
            3 => format!(
                "((short){a} {} (signed char){b})",
                self.pick(&["+", "-", "*"])
            ),
            4 => format!("({a} {} (({b} & 63) + 1))", self.pick(&["/", "%"])),
            5 => format!("({a} >> ({b} & 15))"),
            6 => format!(
                "(({}){a} << ({b} & 15))",
                self.pick(&["byte", "unsigned", "wide"])
            ),
            7 => format!(
                "(({}){}{a})",
                self.pick(&TYPES),
                self.pick(&["", "~", "!", "+", "-(short)", "-(unsigned)"])
            ),
            8 => format!("({a} ? {b} : {})", self.expression(depth - 1)),
            9 => format!("(sizeof({a} + 0) + (long)((short){b} / 3.0 * 1.5f))"),
            10 if self.callable > 0 => format!(
                "f{}_{}({a}, {b})",
                self.tag,
                self.random.usize(..self.callable)
            ),
            _ => self.place(depth),
        }
    }

    fn statement(&mut self, depth: u32) -> String {
        let [a, b] = [(); 2].map(|()| self.expression(2));
        let (place, tag) = (self.place(1), self.tag);
        let mut block = || {
            (0..2)
                .map(|_| self.statement(depth.saturating_sub(1)))
                .collect::<String>()
        };
        let [first, second] = [(); 2].map(|()| if depth > 0 { block() } else { String::new() });
        match self.random.u8(..if depth == 0 { 6 } else { 11 }) {
            0 | 1 => format!("{place} = {a};\n"),
            2 => format!(
                "{place} {} (wide){a};\n",
                self.pick(&["+=", "-=", "*=", "^=", "|=", "&="])
            ),
            3 => format!(
                "{}; show(r{tag}.bits{});\n",
                self.pick(&[
                    "own.bits--",
                    "++own.small",
                    "own = *q",
                    "*q = own",
                    "q = &own"
                ]),
                self.pick(&["++", "--", ""])
            ),
            4 => format!("p = &table{tag}[1 + ({a} & 1)]; show(p - table{tag});\n"),
            5 => format!("show({a});\n"),
            6 => format!("if ({a}) {{ {first} }} else {{ {second} }}\n"),
            7 => format!(
                "for (int i = 0; i < 3; i++) {{ {first} if ({a}) continue; {second} if ({b}) break; }}\n"
            ),
            8 => format!(
                "switch ({a} & 3) {{ case 0: ; {first} case 1: break; default: ; {second} }}\n"
            ),
            9 => format!(
                "{{ {} a = {}; {first} show(a); }}\n",
                self.pick(&TYPES),
                self.constant()
            ),
            _ => {
                self.labels += 1;
                format!("if ({a}) goto l{0}; {first} l{0}: ;\n", self.labels)
            }
        }
    }

    fn locals(&mut self) -> String {
        let (tag, [x, y, z]) = (self.tag, [(); 3].map(|()| self.constant()));
        let [c, grid] = [(); 2].map(|()| self.pick(&TYPES));
        format!(
            "{c} c = {x}; {grid} grid[2][2] = {{{y}, [1][1] = {z}}}; struct record own = {{.bits = {x}, {y}}}, *q = &r{tag}; short *p = table{tag} + 1;\n"
        )
    }

    fn program(&mut self) -> String {
        let (tag, mut text) = (self.tag, String::new());
        for index in 0..SCALARS {
            text += &format!(
                "{} g{tag}_{index} = {};\n",
                self.pick(&TYPES),
                self.constant()
            );
        }
        let [x, y] = [(); 2].map(|()| self.constant());
        text += &format!(
            "short table{tag}[4] = {{{x}, 9}}; struct record r{tag} = {{{y}, 5, {x}, {y}, {{{x}}}}};\n"
        );
        for index in 0..FUNCTIONS {
            let [result, a, b] = [(); 3].map(|()| self.pick(&TYPES));
            text += &format!(
                "{result} f{tag}_{index}({a} a, {b} b) {{ {} return {}; }}\n",
                self.locals(),
                self.expression(2)
            );
            self.callable += 1;
        }
        text += &format!(
            "void program{tag}({} a, {} b) {{ {}",
            self.pick(&TYPES),
            self.pick(&TYPES),
            self.locals()
        );
        text.extend((0..8).map(|_| self.statement(2)));
        text.extend((0..12).map(|_| format!("show({});\n", self.place(1))));
        text + "}\n"
    }
}

pub fn program(seed: u64) -> String {
    let mut text = "#include <stdio.h>\ntypedef unsigned char byte; typedef unsigned long long wide;\n\
            struct record { byte small; unsigned bits : 5; int signed_bits : 7; long large; union { int whole; byte bytes[4]; short halves[2]; } inner; };\n\
            void show(long long number) { printf(\"%lld %#x\\n\", number, (byte)number); }\n".to_owned();
    let tags = seed * PROGRAMS_IN_A_FILE..(seed + 1) * PROGRAMS_IN_A_FILE;
    text.extend(tags.clone().map(|tag| {
        Generator {
            random: Rng::with_seed(tag),
            tag,
            callable: 0,
            labels: 0,
        }
        .program()
    }));
    text += &format!(
        "int main(void) {{ {} }}\n",
        String::from_iter(tags.map(|tag| format!("program{tag}(300, -2);")))
    );
    text
}

#[test]
fn runs_print_what_the_compiled_program_prints() {
    for seed in seeds(12) {
        let text = program(seed);
        let scratch = Scratch::with(&[("random.c", &text)]);
        let expected = crate::native(&scratch);
        let ran = scratch.run("run %/random.c");
        let line = ran
            .stdout
            .lines()
            .zip(expected.lines())
            .position(|(a, b)| a != b);
        assert!(
            ran.stdout == expected,
            "seed {seed}, line {line:?}: {}\n{text}",
            ran.stderr
        );
        assert!(expected.lines().count() >= 12 * PROGRAMS_IN_A_FILE as usize);
    }
}

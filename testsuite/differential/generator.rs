//! Seeded random SCOOP programs and formulas.

use fastrand::Rng;
use std::fmt::Write;

const SHARED: &str = r#"
class CELL
feature
    value: INTEGER
    add (n: INTEGER) do value := (value + n) \\ 3 end
    put (n: INTEGER) do value := n end
    expect_other (n: INTEGER) require other: value /= n do end
    explode (n: INTEGER) do if value = n then {EXCEPTIONS}.raise ("boom") end end
    copy_to (other: separate CELL) do other.put (value) end
    ask (worker: separate WORKER) do value := (value + worker.mood) \\ 3 end
    peer: detachable separate CELL
    link (other: separate CELL) do peer := other end
    note_down (text: separate STRING) do last := text end
    last: detachable separate STRING
    nudge_peer do if attached peer as p then separate p as q do q.add (1) end end end
end

deferred class WORKER
feature
    a, b: separate CELL
    id, mood: INTEGER
    make (n: INTEGER; first_cell, second_cell: separate CELL) do id := n; a := first_cell; b := second_cell end
    live deferred end
end
"#;

/// One statement on the reserved cells `x` and `y`.
fn call(random: &mut Rng, depth: u32) -> String {
    let (cell, other) = if random.bool() {
        ("x", "y")
    } else {
        ("y", "x")
    };
    let n = random.u8(..3);
    match random.u8(..if depth == 0 { 26 } else { 22 }) {
        0..=4 => format!("{cell}.add ({n})"),
        5..=6 => format!("{cell}.put ({n})"),
        7..=8 => format!("mood := {cell}.value"),
        9 => format!("{cell}.expect_other (2)"),
        10 => format!("check calm: {cell}.value + mood /= 3 end"),
        11 => format!("{cell}.explode (2)"),
        12 => format!("{cell}.copy_to ({other})"),
        13 => format!("{cell}.ask (Current)"),
        14 => format!("print (id.out + {cell}.value.out)"),
        15 => format!("if {cell}.value = {n} then {} end", call(random, 1)),
        16 => format!("{cell}.link ({other})"),
        17 => format!("{cell}.nudge_peer"),
        18 => format!("{cell}.note_down (\"from \" + id.out)"),
        19 => format!("if {cell}.value = 2 then spare.add (1) end"),
        20 => format!("separate create {{separate CELL}} as fresh do fresh.copy_to ({cell}) end"),
        21 => "check marker: True end".to_owned(),
        _ => format!(
            "separate {} as z do {} end",
            ["a", "b"][random.usize(..2)],
            ["z.add (1)", "mood := z.value"][random.usize(..2)]
        ),
    }
}

fn routine(random: &mut Rng, name: &str, size: usize) -> String {
    let condition = match random.u8(..8) {
        0 => format!("require ready: x.value /= {}", random.u8(1..3)),
        1 => format!("require ready: x.value = {}", random.u8(..2)),
        2 => "require ready: x.value <= y.value".to_owned(),
        _ => String::new(),
    };
    let body: Vec<String> = (0..random.usize(1..=size))
        .map(|_| call(random, 0))
        .collect();
    let rescue = if random.u8(..6) == 0 {
        "rescue if not tried then tried := True retry end"
    } else {
        ""
    };
    let body = format!("if not tried then {} end", body.join("; "));
    format!(
        "    {name} (x, y: separate CELL) {condition} local tried: BOOLEAN do {body} {rescue} end\n"
    )
}

fn worker(random: &mut Rng, name: &str, size: usize) -> String {
    let use_of = |random: &mut Rng, routine| {
        format!(
            "{routine} ({})",
            ["a, a", "a, b", "b, b"][random.usize(..3)]
        )
    };
    let mut body = use_of(random, "first");
    if size > 2 && random.bool() {
        body += &format!("; {}", use_of(random, "second"));
    }
    let live = match random.u8(..6) {
        0 => format!("from until False loop {body} end"),
        1 => format!("from until mood = 1 loop {body} end"),
        2 if size > 2 => format!("across 1 |..| 2 as i loop {body} end"),
        _ => body,
    };
    let first = routine(random, "first", size);
    let second = routine(random, "second", size);
    format!(
        "class {name} inherit WORKER create make feature\n    spare: detachable CELL\n    live do {live} end\n{first}{second}end\n"
    )
}

/// A program with up to `workers` workers, and routines of up to `size` statements.
pub fn program(random: &mut Rng, workers: usize, size: usize) -> String {
    let mut text = SHARED.to_owned();
    text += &worker(random, "LEFT", size);
    text += &worker(random, "RIGHT", size);
    let cells = random.usize(1..=workers.min(3));
    text += "class APP create make feature\n    make local c0, c1, c2: separate CELL; w: separate WORKER do\n";
    for cell in 0..cells {
        writeln!(
            text,
            "        create {} c{cell}",
            if random.u8(..5) == 0 { "<NONE>" } else { "" }
        )
        .unwrap();
    }
    let mut choice = String::new();
    for id in 0..random.usize(2..=workers) {
        if id == 0 || random.bool() {
            let (a, b) = (random.usize(..cells), random.usize(..cells));
            choice = format!(
                "{{separate {}}} w.make (ID, c{a}, c{b})",
                ["LEFT", "RIGHT"][id % 2]
            );
        }
        writeln!(
            text,
            "        create {}; separate w as s do s.live end",
            choice.replace("ID", &id.to_string())
        )
        .unwrap();
    }
    text + "    end\nend\n"
}

fn atom(random: &mut Rng) -> String {
    match random.u8(..9) {
        0 => "deadlock".to_owned(),
        1 => "terminated".to_owned(),
        2 => "in(LEFT.first)".to_owned(),
        3 => "count(in(first)) >= 2".to_owned(),
        4 => "in(CELL.add)".to_owned(),
        5 => "some(WORKER: mood = 1)".to_owned(),
        6 => "all(CELL: value = 0)".to_owned(),
        _ => format!("some(CELL: value = {})", random.u8(1..3)),
    }
}

/// A formula without "next": LTL, or CTL if `branching`.
pub fn formula(random: &mut Rng, branching: bool, depth: u32) -> String {
    if depth == 0 {
        return format!("{}{}", ["", "!"][random.usize(..2)], atom(random));
    }
    let p = formula(random, branching, depth - 1);
    let shallower = random.u32(..depth);
    let q = formula(random, branching, shallower);
    let quantifier = if branching {
        ["A", "E"][random.usize(..2)]
    } else {
        ""
    };
    match random.u8(..7) {
        0..=1 => format!("{quantifier}G ({p})"),
        2..=3 => format!("{quantifier}F ({p})"),
        4 => format!("{quantifier}(({p}) U ({q}))"),
        5 => format!("{quantifier}G (({q}) -> ({p}))"),
        _ => format!("({p}) || ({q})"),
    }
}

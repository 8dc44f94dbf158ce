//! Random SCOOP programs.

use fastrand::Rng;

/// `slowly` has a loop and `forward` a reservation, so a client cannot run them for the cell.
const CELL: &str = r"
class CELL feature
    value: INTEGER
    peer: detachable separate CELL
    put (n: INTEGER) do value := n end
    step do value := (value + 1) \\ 4 end
    slowly (n: INTEGER) local i: INTEGER do from until i = 2 loop i := i + 1 end; value := n end
    hang (n: INTEGER) do from until value /= n loop end end
    link (other: separate CELL) do peer := other end
    forward do if attached peer as p then separate p as q do q.put (value) end end end
    expect (n: INTEGER) require value /= n do end
    poke (w: separate WORKER) do w.keep (value) end
end
";

fn statement(rng: &mut Rng, is_worker: bool, depth: u32) -> String {
    let (cell, other) = [("x", "y"), ("y", "x")][rng.usize(..2)];
    let n = rng.u8(..4);
    match rng.u8(..if depth == 0 { 15 } else { 13 }) {
        0 | 1 => format!("{cell}.put ({n})"),
        2 | 3 => format!("{cell}.step"),
        4 => format!("{cell}.slowly ({n})"),
        5 => format!("{cell}.hang ({})", n + 1),
        6 => format!("{cell}.link ({other}); {cell}.forward"),
        7 => format!("{cell}.expect ({})", 2 + n % 2),
        8 => format!("check {cell}.value + seen /= {} end", 2 + n),
        9 => format!("seen := {cell}.value"),
        10 if is_worker => format!("{cell}.poke (Current)"),
        11 => format!("{cell}.put (seen)"),
        12 => format!(
            "if {cell}.value = {n} then {} end",
            statement(rng, is_worker, 1)
        ),
        13 => "separate c as z do z.step end".to_owned(),
        _ => "separate c as z do seen := z.value end".to_owned(),
    }
}

fn routine(rng: &mut Rng, name: &str, is_worker: bool) -> String {
    let wait = [
        "",
        "",
        "",
        "require x.value /= 1",
        "require x.value > y.value",
    ][rng.usize(..5)];
    let body = Vec::from_iter((0..rng.u8(1..4)).map(|_| statement(rng, is_worker, 0)));
    format!(
        "    {name} (x, y: separate CELL) {wait} do {} end\n",
        body.join("; ")
    )
}

pub fn source(rng: &mut Rng) -> String {
    let cells = |rng: &mut Rng| ["a, b", "b, a", "a, a", "a, c"][rng.usize(..4)];
    let mut text = CELL.to_owned();
    text += "class WORKER create make feature\n    a, b, c: separate CELL; seen: INTEGER\n";
    text += "    make (x, y, z: separate CELL) do a := x; b := y; c := z end\n";
    text += "    keep (n: INTEGER) do seen := n end\n";
    text += &format!(
        "    live do first ({}); second ({}) end\n",
        cells(rng),
        cells(rng)
    );
    text += &(routine(rng, "first", true) + &routine(rng, "second", true));
    text += "end\nclass APP create make feature\n    a, b, c: separate CELL; seen: INTEGER\n";
    text += &routine(rng, "own", false);
    let passive = ["", "", "<NONE>"][rng.usize(..3)];
    text += &format!(
        "    make local w: separate WORKER; i: INTEGER do\n        create a; create {passive} b; create c\n"
    );
    let launch = "create w.make (a, b, c); separate w as s do s.live end";
    for _ in 0..rng.u8(1..4) {
        text += &match rng.u8(..6) {
            0 | 1 => format!("        own ({})\n", cells(rng)),
            2 => format!("        from i := 0 until i = 2 loop {launch}; i := i + 1 end\n"),
            3 => format!(
                "        {launch}; separate w as s do check s.seen /= {} end end\n",
                rng.u8(..4)
            ),
            _ => format!("        {launch}\n"),
        };
    }
    text + "    end\nend\n"
}

//! Where a program's net has no deadlock, the search finds none at any small size.

use crate::problems::{check_briefly, load, query};
use crate::support::{Scratch, seeds};
use fastrand::Rng;
use scoopc::{EngineChoice, Kind, Verdict};

const CLASSES: &str = r"
class STORE feature
    level: INTEGER
    add (n: INTEGER) do level := level + n end
    hang do from until level = 0 loop end end
end
class WORKER create make feature
    a, b: separate STORE
    make (x, y: separate STORE) do a := x; b := y end
    put (x: separate STORE) require x.level < 2 do x.add (1) end
    take (x: separate STORE) require x.level > 0 do x.add (-1) end
    move (x, y: separate STORE) require x.level > 0 and y.level < 2 do x.add (-1); y.add (1) end
    look (x, y: separate STORE) do if x.level > y.level then x.add (0) end end
    hold (x: separate STORE) do if x.level >= 0 then take (b) end end
    stall (x: separate STORE) do x.hang end
    maybe (x: separate STORE) do if x.level > 0 then x.add (-1) end end
";

/// What two sorts of worker do. Most pairs suit each other.
const PAIRS: [[&str; 2]; 8] = [
    ["put (a)", "take (a)"],
    ["put (a); put (a)", "take (a); take (a)"],
    ["put (a); take (b)", "move (a, b)"],
    ["put (a); take (a)", "look (a, b)"],
    [
        "from until False loop put (a) end",
        "from until False loop take (a) end",
    ],
    [
        "from until False loop put (a) end",
        "from until False loop maybe (a) end",
    ],
    ["from until False loop look (b, a) end", "put (b); take (b)"],
    ["put (a); put (b)", "take (b); take (a)"],
];

const EXTRAS: [&str; 7] = [
    "put (a)",
    "take (a)",
    "put (b)",
    "hold (a)",
    "stall (a)",
    "maybe (a)",
    "move (b, a)",
];

const LAUNCHES: [&str; 4] = [
    "separate w as s do s.one end; create w.make (a, b); separate w as s do s.two end",
    "separate w as s do s.two; s.one end",
    "separate w as s do s.one end; separate w as s do s.two end",
    "separate w as s do s.one end; if i > 0 then create w.make (a, b); separate w as s do s.two end end",
];

fn source(rng: &mut Rng) -> String {
    let [one, two] = PAIRS[rng.usize(..PAIRS.len())].map(|code| match rng.u8(..8) {
        0 => format!("{}; {code}", EXTRAS[rng.usize(..EXTRAS.len())]),
        1 => format!("{code}; {}", EXTRAS[rng.usize(..EXTRAS.len())]),
        _ => code.to_owned(),
    });
    let launch = LAUNCHES[rng.usize(..12).saturating_sub(8)];
    let passive = ["", "", "<NONE>"][rng.usize(..3)];
    format!(
        "{CLASSES}    one do {one} end\n    two do {two} end\nend
class APP create make feature
    size: INTEGER = SIZE
    make local a, b: separate STORE; w: separate WORKER; i: INTEGER do
        create a; create {passive} b
        from until i >= size loop create w.make (a, b); {launch}; i := i + 1 end
    end
end\n"
    )
}

#[test]
fn the_search_confirms_each_proof_by_a_net() {
    let (mut proved, mut faulty) = (0, 0);
    for seed in seeds(16) {
        let text = source(&mut Rng::with_seed(seed));
        let has_deadlock = ["1", "2", "3"].into_iter().any(|size| {
            let program = load("fixed.e", &text.replace("SIZE", size));
            let found = check_briefly(&program, &query(&[Kind::Deadlock]), EngineChoice::Explicit);
            found.verdict == Verdict::Violated
        });
        let scratch = Scratch::with(&[("any.e", &text.replace("SIZE", "1"))]);
        let ran = scratch
            .run("check %/any.e --root APP.make -D size=any --property deadlock --engine cover");
        assert!(
            ran.status == 3 || ran.status == 0 && !has_deadlock,
            "seed {seed}\n{text}{}{}",
            ran.stdout,
            ran.stderr
        );
        proved += usize::from(ran.status == 0);
        faulty += usize::from(has_deadlock);
    }
    println!("{proved} proved, {faulty} faulty");
    assert!(proved > 0 && faulty > 0);
}

#[test]
fn the_examples_have_no_deadlock_at_any_size() {
    let scratch = Scratch::new();
    for example in [
        "philosophers -D seats",
        "savages -D diners",
        "buffer -D pairs",
    ] {
        let options = format!("examples/{example}=any --evidence %/proof.json");
        assert_eq!(
            scratch
                .run(&format!("check {options} --property deadlock"))
                .status,
            0,
            "{example}"
        );
        assert_eq!(
            scratch.run(&format!("validate {options}")).status,
            0,
            "{example}"
        );
    }
    scratch.plant(
        "buffer",
        "consumer.make (slot, items)",
        "consumer.make (slot, items - 1)",
    );
    assert_eq!(
        scratch
            .run("check %/ -D pairs=any --property deadlock")
            .status,
        1
    );
    assert_ne!(
        scratch
            .run("validate %/ -D pairs=any --evidence %/proof.json")
            .status,
        0
    );
}

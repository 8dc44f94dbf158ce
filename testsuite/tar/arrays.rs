//! Proofs about all cells of an array, against the search on short arrays.

use crate::support::{Scratch, seeds};
use fastrand::Rng;

/// One thread writes a range of cells, and `main` then checks another. Any fault shows within four cells.
fn source(random: &mut Rng) -> String {
    let [(value, claim), (_, other_claim)] = [(); 2].map(|()| {
        let pairs = [
            ("7", "cells[at] == 7"),
            ("at", "cells[at] == at"),
            ("nondet_bool() ? 1 : 3", "cells[at] > 0"),
        ];
        pairs[random.usize(..pairs.len())]
    });
    let claim = if random.u8(..4) == 0 {
        other_claim
    } else {
        claim
    };
    let [first, margin] = [(); 2].map(|()| u8::from(random.u8(..3) == 0));
    let [first_read, read_margin] = [(); 2].map(|()| random.u8(..2));
    format!(
        "#include <assert.h>\n#include <pthread.h>\n#include <stdlib.h>
        int nondet_int(void); char nondet_char(void); _Bool nondet_bool(void); int *cells, length;
        void *fill(void *_) {{ for (int at = {first}; at < length - {margin}; at++) cells[at] = {value}; return 0; }}
        int main(void) {{
          length = LONGEST < 100 ? nondet_char() : nondet_int();
          if (length < 1 || length > LONGEST) return 0;
          cells = malloc(length * sizeof *cells);
          pthread_t thread; pthread_create(&thread, 0, fill, 0); pthread_join(thread, 0);
          for (int at = {first_read}; at < length - {read_margin}; at++) assert({claim});
        }}"
    )
}

#[test]
fn an_array_of_any_length_has_the_verdict_of_short_ones() {
    let mut statuses = Vec::new();
    for seed in seeds(10) {
        let source = source(&mut Rng::with_seed(seed));
        let scratch = Scratch::with(&[("a.c", &source)]);
        let short = scratch.run("check %/a.c -D LONGEST=4 --property assertion --engine explicit");
        let long = "%/a.c -D LONGEST=100000 --evidence %/evidence.json";
        let ran = scratch.run(&format!(
            "check {long} --property assertion --engine tar --timeout 120"
        ));
        assert_eq!(
            ran.status, short.status,
            "seed {seed}\n{source}\n{}",
            ran.stdout
        );
        assert_eq!(
            scratch.run(&format!("validate {long}")).status,
            0,
            "seed {seed}\n{source}"
        );
        statuses.push(ran.status);
    }
    assert!(
        statuses.contains(&0) && statuses.contains(&1),
        "{statuses:?}"
    );
}

#[test]
fn a_proof_about_all_cells_is_checked_for_all_of_them() {
    let (scratch, example) = (Scratch::new(), "examples/traces/filled.c");
    let check = |flags| {
        scratch.run(&format!(
            "check {example} --property assertion --engine tar {flags}"
        ))
    };
    assert_eq!(check("-D LIMIT=10").status, 1);
    assert_eq!(check("--evidence %/proof.json").status, 0);
    let proof = scratch.read("proof.json");
    assert!(proof.contains("$index"), "{proof}");
    // Without its index, the invariant speaks of the first cell only.
    scratch.write(
        "narrow.json",
        &proof.replace("`$index`", "0").replace("$index", "0"),
    );
    assert_eq!(
        scratch
            .run(&format!("validate {example} --evidence %/proof.json"))
            .status,
        0
    );
    assert_ne!(
        scratch
            .run(&format!("validate {example} --evidence %/narrow.json"))
            .status,
        0
    );
}

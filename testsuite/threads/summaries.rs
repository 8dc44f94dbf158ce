//! What the thread-modular analysis proves by summaries, the search without reductions confirms.
//! The helpers are recursive, so that they stay calls.

use crate::concurrent::{load, naive, verdict};
use crate::support::seeds;
use fastrand::Rng;
use scoopc::{Kind, Verdict};
use scoopc_threads::Specialised;

const DECLARATIONS: &str = "
typedef struct { long words[6]; } mutex;
struct cell { mutex own; int value; } cells[2];
mutex a, b;
int x, y, table[4], *row = table, *published;
void *calloc(unsigned long, unsigned long);
_Bool __VERIFIER_nondet_bool(void);
#define lock pthread_mutex_lock
#define unlock pthread_mutex_unlock
void take(mutex *m, int n) { if (n) take(m, n - 1); else lock(m); }
void give(mutex *m, int n) { if (n) give(m, n - 1); else unlock(m); }
void set(int *place, int n) { if (n) set(place, n - 1); else *place = 1; }
void guard(mutex *m, int *place, int n) { lock(m); *place = 1; unlock(m); if (n) guard(m, place, n - 1); }
void touch(struct cell *c, int n) { if (n) touch(c, n - 1); else c->value = 1; }
void let_go(int n) { if (n) let_go(n - 1); else { unlock(&a); lock(&a); } }
void apply(void (*f)(int *, int), int *place, int n) { if (n) apply(f, place, n - 1); else f(place, 0); }
void *on_x(void *unused) { x = 2; return 0; }
void *on_y(void *unused) { y = 2; return 0; }
void *half(void *given) { for (int i = 2 * (long)given; i < 2 * (long)given + 2; i++) table[i] = 1; return 0; }
void *reader(void *unused) { return (void *)(long)x; }
void *nest(void *joins) { unsigned long t; pthread_create(&t, 0, on_y, 0); if (joins) pthread_join(t, 0); return 0; }
void *quit(void *unused) { unsigned long t; pthread_create(&t, 0, on_y, 0); pthread_exit(0); }
void *on_cell(void *cell) { *(int *)cell = 1; return 0; }
void *on_next(void *cell) { ((int *)cell)[0] = ((int *)cell)[1]; return 0; }
void *on_index(void *index) { row[(long)index] = 1; return 0; }
void *on_parity(void *index) { row[(long)index / 2] = 1; return 0; }
void *peek(void *unused) { lock(&a); int *seen = published; if (seen) *seen = 2; unlock(&a); return 0; }
void delegate(int n) { if (n) delegate(n - 1); else { unsigned long t; pthread_create(&t, 0, on_y, 0); pthread_join(t, 0); } }
void leak(int n) { if (n) leak(n - 1); else { unsigned long t; pthread_create(&t, 0, on_y, 0); } }
";

/// Each of these keeps a discipline, as long as no other part breaks it.
const TIDY: [&str; 13] = [
    "lock(&a); x = 1; unlock(&a);",
    "take(&a, 1); x = 1; give(&a, 1);",
    "lock(&a); set(&x, 1); unlock(&a);",
    "guard(&a, &x, 1);",
    "lock(&a); guard(&b, &y, 1); x = 1; unlock(&a);",
    "lock(&a); let_go(1); x = 1; unlock(&a);",
    "lock(&b); apply(set, &y, 1); unlock(&b);",
    "{ struct cell *c = cells + k; lock(&c->own); touch(c, 1); unlock(&c->own); }",
    "lock(&a); lock(&b); y = 1; unlock(&a); unlock(&b);",
    "if (k) lock(&a); if (k) unlock(&a);",
    "if (k) lock(&a); else lock(&b); if (k) unlock(&a); else unlock(&b);",
    "lock(&b); if (!pthread_mutex_trylock(&a)) { x = 1; unlock(&a); } unlock(&b);",
    "if (k + 1 > 2) reach_error();",
];

const CARELESS: [&str; 17] = [
    "if (k) lock(&a); unlock(&a);",
    "lock(&a); let_go(0); unlock(&a); unlock(&a);",
    "START(t, reader, 0) u = t; JOIN(t) if (k) JOIN(u)",
    "START(t, reader, 0) EACH JOIN(t)",
    "table[k + 3] = 1;",
    "set(&x, 1);",
    "guard(&b, &x, 1);",
    "lock(&a); give(&a, 1); x = 1;",
    "take(k ? &a : &b, 1); x = 1; give(k ? &a : &b, 1);",
    "{ struct cell *c = cells + k; lock(&c->own); touch(cells + !k, 1); unlock(&c->own); }",
    "lock(&b); lock(&a); unlock(&a); unlock(&b);",
    "lock(&b); guard(&a, &x, 1); unlock(&b);",
    "lock(&a); guard(&a, &x, 1); unlock(&a);",
    "if (k) lock(&a); k = __VERIFIER_nondet_bool(); if (k && !pthread_mutex_trylock(&b)) unlock(&b);",
    "if (!pthread_mutex_trylock(&b)) { lock(&a); unlock(&a); unlock(&b); }",
    "lock(&a); while (k) {} unlock(&a);",
    "if ((unsigned char)(k + 255) < 255) reach_error();",
];

const FAMILIES: [&str; 32] = [
    "for (int i = 0; i < 2; i++) START(all[i], reader, 0) for (int i = 0; i < 2; i++) JOIN(all[i]) x = 3;",
    "for (int i = 0; i < 2; i++) START(all[i], reader, 0) for (int i = 1; i < 2; i++) JOIN(all[i]) x = 3;",
    "START(t, on_x, 0) JOIN(t) x = 3;",
    "START(t, on_x, 0) if (k) JOIN(t) x = 3;",
    "START(t, on_x, 0) START(u, on_y, 0) JOIN(u) y = 3; JOIN(t)",
    "START(t, on_y, 0) START(t, on_x, 0) JOIN(t) y = 3;",
    "if (k) START(t, on_x, 0) else START(t, on_y, 0) JOIN(t) x = y = 3;",
    "START(t, nest, 1) JOIN(t) y = 3;",
    "START(t, nest, 0) JOIN(t) y = 3;",
    "START(t, quit, 0) JOIN(t) y = 3;",
    "delegate(1); y = 3;",
    "leak(1); y = 3;",
    "EACH { table[i] = 2; START(t, on_cell, (table + i)) }",
    "EACH { START(t, on_cell, (table + i)) table[i] = 2; }",
    "EACH START(t, on_next, (table + i))",
    "EACH { row[i] = 2; START(t, on_index, (long)i) }",
    "EACH START(t, on_parity, (long)i)",
    "row++; EACH { START(all[i], on_index, (long)i) lock(&b); row = table; unlock(&b); }",
    "EACH for (int j = 0; j < n; j++) START(t, on_index, (long)i)",
    "EACH { int *p = calloc(1, 4); *p = 2; START(t, on_cell, p) }",
    "int *p = calloc(1, 4); EACH START(t, on_cell, p)",
    "int *p = 0; EACH { if (!i) p = calloc(1, 4); START(t, on_cell, p) }",
    "EACH { int *p = calloc(1, 4); START(t, on_cell, p) *p = 2; }",
    "START(t, peek, 0) int *p = calloc(1, 4); *p = 1; lock(&a); published = p; unlock(&a);",
    "START(t, peek, 0) int *p = calloc(1, 4); lock(&a); published = p; unlock(&a); *p = 1;",
    "START(t, peek, 0) int *p = calloc(1, 4), *q = 0; if (k) q = p; lock(&a); published = q; unlock(&a); *p = 1;",
    "START(t, half, 0) START(u, half, 1) JOIN(t) JOIN(u)",
    "START(t, half, 0) START(u, half, (long)k) JOIN(t) JOIN(u)",
    "START(t, half, 1) table[k] = 2; table[k + 1 - k * k] = 2; JOIN(t)",
    "START(t, on_y, 0) EACH START(all[i], reader, 0) EACH JOIN(all[i]) x = 3; JOIN(t)",
    "START(t, on_y, 0) EACH START(all[i], reader, 0) all[0] = t; EACH JOIN(all[i]) x = 3;",
    "START(t, on_y, 0) EACH START(all[i], reader, 0) EACH JOIN(i ? all[i] : t) x = 3;",
];

fn program(rng: &mut Rng) -> String {
    let mut pick = |parts: &[&'static str]| parts[rng.usize(..parts.len())];
    let (first, second, main) = match pick(&["tidy", "careless", "family", "families"]) {
        "tidy" => (pick(&TIDY), pick(&TIDY), pick(&TIDY)),
        "careless" => (pick(&TIDY), pick(&CARELESS), ""),
        "family" => (pick(&FAMILIES), "", ""),
        _ => (pick(&FAMILIES), pick(&["", "x = 4;", "y = 4;"]), ""),
    };
    let between = pick(&["", "JOIN(one)"]);
    let last = if between.is_empty() { "JOIN(one)" } else { "" };
    let locals = "unsigned long t, u, all[2]; int k = __VERIFIER_nondet_bool(), n = k + 1;";
    format!(
        "{DECLARATIONS}
#define START(name, f, given) pthread_create(&name, 0, f, (void *)given);
#define JOIN(name) pthread_join(name, 0);
#define EACH for (int i = 0; i < n; i++)
void *first(void *unused) {{ {locals} {first} return 0; }}
void *second(void *unused) {{ {locals} {second} return 0; }}
int main(void) {{ unsigned long one, two; int k = 0; START(one, first, 0) {between} START(two, second, 0) {main} {last} JOIN(two) }}
"
    )
}

#[test]
fn the_search_confirms_what_summaries_prove() {
    let kinds = [
        Kind::DataRace,
        Kind::Deadlock,
        Kind::Assertion,
        Kind::Memory,
    ];
    let (mut proofs, count) = ([0; 4], seeds(60).count());
    for seed in seeds(60) {
        let text = program(&mut Rng::with_seed(seed));
        let input = load(&text);
        let specialised = Specialised::of(input.program().unwrap());
        for (kind, proofs) in kinds.into_iter().zip(&mut proofs) {
            if specialised.proves(kind) && (kind != Kind::Assertion || text.contains("reach_error"))
            {
                let found = verdict(&input, &naive(kind));
                assert_ne!(
                    found,
                    Some(Verdict::Violated),
                    "seed {seed}, {kind}\n{text}"
                );
                *proofs += 1;
            }
        }
    }
    println!("{proofs:?} of {count}");
    assert!(3 * proofs[0] > count && 3 * proofs[1] > count && !proofs.contains(&0));
}

//! A run that claims to stand for all agrees with the search of every schedule.

use crate::concurrent::{load_preprocessed, naive, verdict};
use crate::support::seeds;
use fastrand::Rng;
use scoopc::engine::ThreadsInput;
use scoopc::{Query, Verdict};
use scoopc_runner::{Tier, prove_by_one_run};
use scoopc_threads::{Atomics, Specialised};
use std::convert::Infallible;
use std::ops::ControlFlow;

const DECLARATIONS: &str = "
typedef struct { long words[6]; } mutex;
mutex locks[2], gate, barrier;
int total, best, slots[3], *heap; unsigned char small; _Atomic int hits;
struct pair { int set, unset; } *pair;
void *malloc(unsigned long);
";

struct Generator(Rng);

impl Generator {
    /// All but the first are rare.
    fn mostly<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[if self.0.u8(..6) == 0 {
            self.0.usize(..choices.len())
        } else {
            0
        }]
    }

    fn change(&mut self) -> String {
        let amount = self.mostly(&[
            "own",
            "-own",
            "2147483646 - total % 1",
            "slots[own]",
            "total",
            "2147483600 * (own - 1)",
        ]);
        let changes: [&[&str]; 5] = [
            &[
                "total += @;",
                "total -= @;",
                "total = @ - total;",
                "total |= @;",
                "total *= 2;",
                "slots[own] = total++;",
                "total += @; total -= @;",
            ],
            &[
                "if (@ > best) best = @;",
                "if (@ < best) best = @;",
                "if (@ > best) best = 1;",
                "if (best >= @) {} else best = @;",
                "best = 1;",
                "best = own;",
            ],
            &[
                "small++;",
                "small += 255;",
                "small ^= @;",
                "small = small * 2 + 1;",
            ],
            &["slots[own] += @;", "slots[0] = 1;", "slots[0] = own;"],
            &["heap[0] += @;", "heap[1] += @;", "heap[1] = 1;"],
        ];
        let family = changes[self.0.usize(..changes.len())];
        self.mostly(family).replace('@', &format!("({amount})"))
    }

    fn statement(&mut self) -> String {
        let (change, lock) = (self.change(), self.mostly(&["locks", "locks + own % 2"]));
        match self.0.u8(..12) {
            0..5 => format!(
                "pthread_mutex_lock({lock}); {change} {}",
                self.mostly(&[&format!("pthread_mutex_unlock({lock});"), ""])
            ),
            5 => {
                let other = self.mostly(&["locks + 1", "locks + 1 - own % 2"]);
                format!(
                    "pthread_mutex_lock({lock}); pthread_mutex_lock({other}); {change} pthread_mutex_unlock({lock}); pthread_mutex_unlock({other});"
                )
            }
            6 => format!(
                "pthread_rwlock_{}lock(&gate); {change} pthread_rwlock_unlock(&gate);",
                self.mostly(&["wr", "rd"])
            ),
            7 => self
                .mostly(&[
                    "hits++;",
                    "hits = 1;",
                    "hits = own;",
                    "hits |= own;",
                    "slots[own] = hits++;",
                    "slots[own] = hits;",
                ])
                .to_owned(),
            8 | 9 => {
                let wait = self.mostly(&[
                    "pthread_barrier_wait(&barrier);",
                    "if (pthread_barrier_wait(&barrier)) best = own;",
                    "if (own) pthread_barrier_wait(&barrier);",
                    "",
                ]);
                format!(
                    "slots[own] = own; {wait} {{ int seen = slots[!own]; {} slots[own] = seen; }}",
                    self.mostly(&["pthread_barrier_wait(&barrier);", ""])
                )
            }
            10 => format!(
                "{{ struct pair copy = *pair; slots[own] = copy.{} & 1; }}",
                self.mostly(&["set", "unset"])
            ),
            _ => self
                .mostly(&[
                    "slots[own]++;",
                    "if (own) free(heap);",
                    "if (own) pthread_mutex_destroy(locks);",
                    "if (own) exit(0);",
                    "total++;",
                    "slots[own] = *(char *)&heap & 1;",
                    "if (own) ((char *)&pair)[own - 1] = 0;",
                ])
                .to_owned(),
        }
    }

    fn program(&mut self) -> String {
        let body = Vec::from_iter((0..self.0.usize(1..4)).map(|_| self.statement())).join("\n");
        let (count, joined) = (self.mostly(&["2", "3"]), self.mostly(&["2", "1"]));
        let (place, value) = (
            ["total", "best", "small", "hits", "slots[0]", "slots[1]"][self.0.usize(..6)],
            self.0.u8(..5),
        );
        format!(
            "{DECLARATIONS}void *work(void *given) {{ int own = (long)given;\n{body}\nreturn 0; }}
int main(void) {{
  unsigned long names[3]; *(heap = malloc(8)) = 0; (pair = malloc(8))->set = 1; pthread_barrier_init(&barrier, 0, 2);
  for (long i = 0; i < {count}; i++) pthread_create(names + i, 0, work, (void *)i);
  for (long i = 0; i < {joined} + {count} - 2; i++) pthread_join(names[i], 0);
  assert({place} != {value} && heap[0] < 9);
}}\n"
        )
    }
}

#[test]
fn a_run_that_stands_for_all_hides_no_violation() {
    let (mut proved, mut violated) = (0, 0);
    for seed in seeds(150) {
        let text = Generator(Rng::with_seed(seed)).program();
        let input = load_preprocessed(&text);
        let (program, go_on) = (input.program().unwrap(), &mut |_| {
            ControlFlow::<Infallible>::Continue(())
        });
        let ControlFlow::Continue(with_barriers) = Specialised::with_barriers(program, go_on);
        let ControlFlow::Continue(without) = Specialised::in_turns(program, Atomics::Kept, go_on);
        let prepared = with_barriers
            .unwrap_or(without)
            .for_sole_run(ThreadsInput::KINDS);
        let tier = if seed % 8 == 0 {
            Tier::Compiled
        } else {
            Tier::Interpreted
        };
        let is_proved = prove_by_one_run(&prepared, tier, &|| false).is_ok();
        let query = Query {
            kinds: ThreadsInput::KINDS.to_vec(),
            ..naive(ThreadsInput::KINDS[0])
        };
        let expected = verdict(&input, &query);
        assert!(
            !is_proved || expected.is_none_or(|it| it == Verdict::Safe),
            "seed {seed}: {expected:?}\n{text}"
        );
        proved += usize::from(is_proved);
        violated += usize::from(expected == Some(Verdict::Violated));
    }
    assert!(
        3 * proved > violated && 3 * violated > proved,
        "{proved} proved, {violated} violated"
    );
}

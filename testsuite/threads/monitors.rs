//! The search with guesses proves only what the search of single edges proves, on programs that suit its guesses or just
//! miss them.

use crate::concurrent::{load_preprocessed, naive, verdict};
use crate::support::seeds;
use fastrand::Rng;
use scoopc::search::Reduce;
use scoopc::{Kind, Query, Verdict};

const DECLARATIONS: &str = "
typedef struct { long words[6]; } mutex;
mutex locks[2], *item;
struct { int count, in, out, slots[2]; } queue;
int cells[4], next, sum, is_closed;
void *calloc(unsigned long, unsigned long);
";

struct Generator(Rng);

impl Generator {
    /// All but the first are rare.
    fn mostly<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[if self.0.u8(..7) == 0 {
            self.0.usize(..choices.len())
        } else {
            0
        }]
    }

    fn section(&mut self, body: &str) -> String {
        let lock = self.mostly(&["locks", "locks", "locks + 1"]);
        format!(
            "pthread_mutex_lock({lock}); {} pthread_mutex_unlock({lock});",
            body.replace('@', lock)
        )
    }

    fn put(&mut self) -> String {
        let signal = format!(
            "pthread_cond_{}(item);",
            self.mostly(&["signal", "broadcast"])
        );
        let (inside, after) = [
            (&signal[..], ""),
            ("", &signal[..]),
            (self.mostly(&[&signal, ""]), ""),
        ][self.0.usize(..3)];
        let value = self.0.u8(1..3);
        self.section(&format!(
            "queue.slots[queue.in++ % 2] = {value}; queue.count++; {inside}"
        )) + after
    }

    fn take(&mut self) -> String {
        let (test, read) = (
            self.mostly(&["while", "if"]),
            self.mostly(&["queue.out++", "queue.out", "0"]),
        );
        self.section(&format!("{test} (!queue.count && !is_closed) pthread_cond_wait(item, @); if (!is_closed) {{ sum += queue.slots[{read} % 2]; queue.count--; }}"))
    }

    fn statement(&mut self) -> String {
        match self.0.u8(..6) {
            0 | 1 => self.take(),
            2 => self.put(),
            3 | 4 => {
                self.section("own = next % 4; next += STRIDE;")
                    .replace("STRIDE", self.mostly(&["1", "own"]))
                    + self.mostly(&["cells[own]++;", "cells[own / 2]++;", "sum += cells[own];"])
            }
            _ => self
                .mostly(&[
                    "",
                    "sum++;",
                    "own = queue.count & 1;",
                    "__atomic_fetch_add(&sum, 1, 5);",
                    "if (next) for (;;) {}",
                    "exit(0);",
                    "pthread_mutex_lock(locks + 1);",
                ])
                .to_owned(),
        }
    }

    fn program(&mut self) -> String {
        let body = self.statement() + "\n" + &self.statement();
        let (body, rounds) = match self.0.u8(..3) {
            0 => (
                format!("for (int i = 0; i < 3; i++) {{ {} }}", self.statement()),
                3,
            ),
            _ => (body, 1),
        };
        let (puts, close) = (
            format!(
                "for (int i = 0; i < {rounds}; i++) {{ {} {} }}",
                self.put(),
                self.put()
            ),
            self.section("is_closed = 1; pthread_cond_broadcast(item);"),
        );
        let close = self.mostly(&[&close, ""]);
        let between = self.mostly(&[
            "",
            "",
            "cells[0]++;",
            "free(item);",
            "pthread_cond_destroy(item);",
            "pthread_mutex_destroy(locks);",
            "pthread_mutex_lock(locks);",
        ]);
        let (second, claim) = (
            self.mostly(&["b", "a"]),
            self.mostly(&["queue.count >= 0 && cells[0] < 2", "sum != 2", "sum != 3"]),
        );
        format!(
            "{DECLARATIONS}void *work(void *unused) {{ int own = 0;\n{body}\nreturn 0; }}
int main(void) {{
  unsigned long a, b; item = calloc(1, sizeof *item); pthread_create(&a, 0, work, 0); pthread_create(&b, 0, work, 0);
  {puts}
  {close}
  pthread_join(a, 0); {between} pthread_join({second}, 0);
  assert({claim}); free(item);
}}\n"
        )
    }
}

#[test]
fn guesses_keep_each_verdict() {
    let mut verdicts = Vec::new();
    for seed in seeds(10) {
        let text = Generator(Rng::with_seed(seed)).program();
        let program = load_preprocessed(&text);
        for kind in [
            Kind::Deadlock,
            Kind::Assertion,
            Kind::DataRace,
            Kind::Memory,
        ] {
            let guessing = Query {
                simplifies: true,
                reduce: Reduce::Always,
                ..naive(kind)
            };
            if let Some(expected @ (Verdict::Safe | Verdict::Violated)) =
                verdict(&program, &naive(kind))
            {
                let found = verdict(&program, &guessing);
                assert_eq!(found, Some(expected), "seed {seed}, {kind}\n{text}");
                verdicts.push(expected);
            }
        }
    }
    assert!(verdicts.contains(&Verdict::Safe) && verdicts.contains(&Verdict::Violated));
}

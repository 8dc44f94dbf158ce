//! Random uses and misuses of the library. If a native run under the sanitizers fails or hangs, the
//! program is not `safe`.

use crate::support::{Scratch, seeds};
use fastrand::Rng;
use std::process::{Command, Stdio};

/// Each file is compiled once for each sanitizer.
const PROGRAMS_IN_A_FILE: usize = 12;

const PRELUDE: &str = r#"
#include <assert.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
pthread_spinlock_t spin_lock;
pthread_barrier_t barrier;
pthread_t thread;
sem_t semaphore;
atomic_int flag;
int total, is_ready, cursor;
char text[16] = "abcdefg", *block;
struct { char name[8], rest[8]; } user;
int next(void) { return ++cursor; }
int difference(int a, int b) { return a - b; }
void add(void) { pthread_mutex_lock(&mutex); total++; pthread_mutex_unlock(&mutex); }
void *adds(void *unused) { add(); return 0; }
void *posts(void *unused) { sem_post(&semaphore); return 0; }
void *raises_flag(void *unused) { flag = 1; return 0; }
void *meets(void *unused) { pthread_barrier_wait(&barrier); return 0; }
void *signals(void *unused) { pthread_mutex_lock(&mutex); is_ready = 1; pthread_cond_signal(&condition); pthread_mutex_unlock(&mutex); return 0; }
#define START(function) pthread_create(&thread, 0, function, 0)
#define JOIN pthread_join(thread, 0)
"#;

/// Correct sequences of statements. In one, `<A|B>` is `A` where it is right and `B` where it is not.
const IDIOMS: &[&[&str]] = &[
    &[
        "total = 0",
        "START(adds)",
        "<add()|total++>",
        "JOIN",
        "if (total != <2|1>) exit(1)",
    ],
    &[
        "sem_init(&semaphore, 0, 0)",
        "START(posts)",
        "sem_wait(&semaphore)",
        "JOIN",
        "sem_destroy(&semaphore)",
    ],
    &[
        "flag = 0",
        "START(raises_flag)",
        "while (flag != <1|2>) usleep(10)",
        "JOIN",
    ],
    &[
        "pthread_barrier_init(&barrier, 0, <2|3>)",
        "START(meets)",
        "meets(0)",
        // POSIX allows the other order too, but ThreadSanitizer reports it.
        "JOIN; pthread_barrier_destroy(&barrier)",
    ],
    &[
        "is_ready = 0",
        "START(signals)",
        "pthread_mutex_lock(&mutex)",
        "while (!is_ready) pthread_cond_wait(&condition, &mutex)",
        "pthread_mutex_unlock(&mutex)",
        "JOIN",
    ],
    &[
        "pthread_mutex_lock(&mutex)",
        "pthread_mutex_unlock(&mutex)",
        "pthread_mutex_destroy(&mutex)",
        "pthread_mutex_init(&mutex, 0)",
    ],
    &[
        "pthread_rwlock_rdlock(&rwlock)",
        "pthread_rwlock_unlock(&rwlock)",
        "assert(!pthread_rwlock_trywrlock(&rwlock))",
        "pthread_rwlock_unlock(&rwlock)",
    ],
    &[
        "pthread_spin_init(&spin_lock, 0)",
        "pthread_spin_lock(&spin_lock)",
        "pthread_spin_unlock(&spin_lock)",
    ],
    &[
        "block = malloc(<8|7>)",
        "strcpy(block, \"1234567\")",
        "if (strlen(block) != 7) abort()",
        "free(block)",
    ],
    &[
        "block = calloc(<2|-2ul>, 4)",
        "block[7] = 1",
        "block = realloc(block, <9|8>)",
        "block[8] = 0",
        "free(block)",
    ],
    &[
        "<memmove|memcpy>(text + 1, text, 7 + cursor % 2)",
        "strncpy(user.name, text, <8|17>)",
        "text[8] = 0",
    ],
    &[
        "srand(5)",
        "total = rand()",
        "srand(5)",
        "assert(rand() <==|!=> total)",
    ],
    &["assert(<abs|+>(difference(next(), next())) == <1|-1>)"],
    &["assert(!nanosleep(&(struct timespec){0, <1|1000000000>}, 0))"],
];

/// A few idioms, of which one may have a fault: a wrong part, or a statement that is lost, doubled or late.
fn program(random: &mut Rng, is_mutated: bool) -> String {
    let idioms = (0..random.usize(1..4)).map(|_| IDIOMS[random.usize(..IDIOMS.len())]);
    let mut statements = idioms.collect::<Vec<_>>().concat();
    let (mut place, mut is_wrong) = (random.usize(..statements.len()), false);
    match random.u8(..5) {
        _ if !is_mutated => {}
        0 => drop(statements.remove(place)),
        1 => statements.insert(place, statements[place]),
        2 => statements[place..].rotate_left(1),
        _ => {
            let choices = Vec::from_iter(
                (0..statements.len()).filter(|&index| statements[index].contains('|')),
            );
            (place, is_wrong) = (random.choice(choices).unwrap_or(0), true);
        }
    }
    let mut text = String::new();
    for (index, mut statement) in statements.into_iter().enumerate() {
        while let Some((before, rest)) = statement.split_once('<') {
            let (choices, after) = rest.split_once('>').unwrap();
            text += before;
            text += choices
                .split('|')
                .nth(usize::from(is_wrong && index == place))
                .unwrap();
            statement = after;
        }
        text += &format!("{statement};\n");
    }
    text
}

/// Starts each program of the file, and gives for each whether it fails or hangs.
fn native_failures(scratch: &Scratch, sanitizers: &str) -> Vec<bool> {
    let binary = scratch.path(sanitizers);
    let mut cc = Command::new("cc");
    cc.args([
        "-w",
        "-pthread",
        "-fno-builtin",
        "-fno-sanitize-recover",
        &format!("-fsanitize={sanitizers}"),
        "-o",
    ]);
    assert!(
        cc.args([&binary, &scratch.path("random.c")])
            .status()
            .unwrap()
            .success()
    );
    let start = |index: usize| {
        // ThreadSanitizer cannot start in every random layout.
        let mut run = Command::new("setarch");
        run.args([std::env::consts::ARCH, "-R"])
            .arg(&binary)
            .arg(index.to_string())
            .stderr(Stdio::null());
        run.env("ASAN_OPTIONS", "detect_leaks=0:symbolize=0").env(
            "TSAN_OPTIONS",
            "report_thread_leaks=0:symbolize=0:atexit_sleep_ms=0",
        );
        run.spawn().unwrap()
    };
    let runs = Vec::from_iter((0..PROGRAMS_IN_A_FILE).map(start));
    runs.into_iter()
        .map(|mut run| !run.wait().unwrap().success())
        .collect()
}

#[test]
fn what_fails_natively_is_never_safe_and_what_is_correct_is() {
    let (scratch, mut failures) = (Scratch::new(), 0);
    for seed in seeds(3) {
        let mut random = Rng::with_seed(seed);
        let is_mutated = |index| index % 4 > 0;
        let programs = Vec::from_iter(
            (0..PROGRAMS_IN_A_FILE).map(|index| program(&mut random, is_mutated(index))),
        );
        let mut text = PRELUDE.to_owned();
        let mut main = "int main(int count, char **words) {\nalarm(3);\n".to_owned();
        for (index, program) in programs.iter().enumerate() {
            text += &format!("void program{index}(void) {{\n{program}}}\n");
            main += &format!("if (atoi(words[1]) == {index}) program{index}();\n");
        }
        scratch.write("random.c", &format!("{text}{main}}}\n"));
        let [first, second] =
            ["address,undefined", "thread"].map(|sanitizers| native_failures(&scratch, sanitizers));
        for (index, program) in programs.iter().enumerate() {
            let report = scratch.json(&format!(
                "check %/random.c --entry program{index} --timeout 60"
            ));
            let fails = first[index] || second[index];
            failures += usize::from(fails);
            assert!(
                !fails || report["verdict"] == "violated",
                "seed {seed}:\n{program}{report}"
            );
            assert!(
                is_mutated(index) || report["verdict"] == "safe",
                "seed {seed}:\n{program}{report}"
            );
        }
    }
    assert!(failures > 0);
}

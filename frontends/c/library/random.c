/* Random numbers. */

/* A proof holds for all random numbers, unless they follow from a fixed seed and only the first thread is there to
   take them. In a run, those from a fixed seed are glibc's, from a lagged Fibonacci generator. */
enum { LAG = 3, DEGREE = 31 };
static unsigned recent_numbers[DEGREE], oldest_number;
static enum { DEFAULT_SEED, FIXED_SEED, ANY_SEED } seeding;

static int next_number(void) {
  unsigned sum = recent_numbers[oldest_number] += recent_numbers[(oldest_number + DEGREE - LAG) % DEGREE];
  oldest_number = (oldest_number + 1) % DEGREE;
  return sum >> 1;
}
static void start_numbers(unsigned seed) {
  long long number = seed ? (int)seed : 1;
  for (int index = 0; index < DEGREE; index++) {
    recent_numbers[index] = number;
    number = (16807 * number % 2147483647 + 2147483647) % 2147483647;
  }
  oldest_number = LAG;
  for (int skipped = 0; skipped < 10 * DEGREE; skipped++) next_number();
  seeding = FIXED_SEED;
}
void __scoopc_seed(unsigned seed) {
  if (__scoopc_is_task()) return;
  if (is_only_thread()) start_numbers(seed), is_seeded = 1;
  else if (__scoopc_stand_in(0, 0, "the seed of `rand`") < 0) __VERIFIER_atomic_begin(), start_numbers(seed), __VERIFIER_atomic_end();
}
static void forget_seed(void) {
  is_seeded = 0;
  if (__scoopc_stand_in(0, 0, "the seed of `rand`") < 0) __VERIFIER_atomic_begin(), seeding = ANY_SEED, __VERIFIER_atomic_end();
}
void srand(unsigned seed) {
  __builtin_choose_expr(__scoopc_uses(time, clock, clock_gettime, gettimeofday, timespec_get, getpid) || __scoopc_is_task(),
                        __scoopc_if_used(__scoopc_seed, forget_seed()), __scoopc_seed(seed));
}
void srandom(unsigned seed) { srand(seed); }

/* The next number of a program that has fixed seeds, or -1 if it may be any. */
static int seeded_number(void) {
  if (is_seeded) return next_number();
  if (__scoopc_is_task()) return -1;
  int number = __scoopc_stand_in(0, 2147483647, "`rand()`");
  if (number >= 0) return number;
  __VERIFIER_atomic_begin();
  if (seeding == DEFAULT_SEED) start_numbers(1);
  if (seeding == FIXED_SEED) number = next_number();
  __VERIFIER_atomic_end();
  return number;
}
int rand(void) {
  int number = __scoopc_if_used(__scoopc_seed, seeded_number(), -1);
  return number >= 0 ? number : __scoopc_any(0, 2147483647, "`rand()`");
}
long random(void) {
  int number = __scoopc_if_used(__scoopc_seed, seeded_number(), -1);
  return number >= 0 ? number : __scoopc_any(0, 2147483647, "`random()`");
}

/* For the other generators a proof takes any numbers and seeds, and a run takes glibc's. */

int rand_r(unsigned *seed) {
  if (__scoopc_is_task()) return *seed += 0, __scoopc_any(0, 2147483647, "`rand_r()`");
  int number = __scoopc_stand_in(0, 2147483647, "`rand_r()`");
  unsigned state = __scoopc_stand_in(0, 4294967295, "the seed of `rand_r`"), old = *seed;
  if (number < 0) {
    number = 0, state = old;
    for (int round = 0; round < 3; round++) state = state * 1103515245 + 12345, number = number << 10 ^ (state >> 16 & (round ? 1023 : 2047));
  }
  *seed = state;
  return number;
}

/* No lock guards it, and no program can look at it. */
static unsigned short seed_of_drand48[3];

/* Gives the highest bits of the next state, unless a proof has its `number`. */
static long long step_48_bits(unsigned short *seed, int bits, long long number) {
  unsigned long long state = 0;
  if (number < 0) {
    state = seed[0] | (unsigned long long)seed[1] << 16 | (unsigned long long)seed[2] << 32;
    state = (state * 0x5deece66d + 11) & ((1ull << 48) - 1);
  }
  for (int part = 0; part < 3; part++) {
    int open = __scoopc_stand_in(0, 65535, "the seed of a random number");
    if (number < 0) seed[part] = state >> 16 * part;
    else seed[part] = __scoopc_same_object(seed, seed_of_drand48) ? 0 : open;
  }
  return number < 0 ? state >> (48 - bits) : number;
}
double erand48(unsigned short *seed) { return step_48_bits(seed, 48, __scoopc_stand_in(0, (1ll << 48) - 1, "a random real")) / (double)(1ll << 48); }
long nrand48(unsigned short *seed) { return step_48_bits(seed, 31, __scoopc_stand_in(0, 2147483647, "a random number")); }
long jrand48(unsigned short *seed) { return (int)step_48_bits(seed, 32, __scoopc_stand_in(0, 4294967295, "a random number")); }

void srand48(long seed) { seed_of_drand48[0] = 0x330e, seed_of_drand48[1] = seed, seed_of_drand48[2] = seed >> 16; }
double drand48(void) { return erand48(seed_of_drand48); }
long lrand48(void) { return nrand48(seed_of_drand48); }
long mrand48(void) { return jrand48(seed_of_drand48); }

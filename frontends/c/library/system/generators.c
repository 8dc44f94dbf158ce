/* The generators of random numbers whose state the program holds. They give glibc's sequences. */

static unsigned long long next_48_bits(struct drand48_data *data) {
  unsigned long long bits = data->__x[0] | (unsigned long long)data->__x[1] << 16 | (unsigned long long)data->__x[2] << 32;
  bits = (bits * 0x5deece66d + 11) & ((1ull << 48) - 1);
  for (int part = 0; part < 3; part++) data->__x[part] = bits >> 16 * part;
  return bits;
}
int srand48_r(long seed, struct drand48_data *data) { return *data = (struct drand48_data){{0x330e, seed, seed >> 16}}, 0; }
int drand48_r(struct drand48_data *data, double *result) { return *result = next_48_bits(data) / (double)(1ull << 48), 0; }
int lrand48_r(struct drand48_data *data, long *result) { return *result = next_48_bits(data) >> 17, 0; }
int mrand48_r(struct drand48_data *data, long *result) { return *result = (int)(next_48_bits(data) >> 16), 0; }

/* Each number is the sum of two earlier ones. With no room for those, the generator is congruential. */
int random_r(struct random_data *data, int32_t *result) {
  if (data->rand_deg == 0) return *result = *data->state = (*data->state * 1103515245u + 12345) & 0x7fffffff, 0;
  *result = (unsigned)(*data->fptr += *data->rptr) >> 1;
  if (++data->fptr == data->end_ptr) data->fptr = data->state;
  if (++data->rptr == data->end_ptr) data->rptr = data->state;
  return 0;
}
int srandom_r(unsigned seed, struct random_data *data) {
  int32_t *state = data->state;
  state[0] = seed ?: 1;
  for (int at = 1; at < data->rand_deg; at++) {
    int32_t word = 16807 * (state[at - 1] % 127773) - 2836 * (state[at - 1] / 127773);
    state[at] = word < 0 ? word + 2147483647 : word;
  }
  data->fptr = state + data->rand_sep;
  data->rptr = state;
  for (int left = 10 * data->rand_deg; left > 0; left--) random_r(data, &(int32_t){0});
  return 0;
}
int initstate_r(unsigned seed, char *bytes, size_t size, struct random_data *data) {
  static const int degrees[] = {0, 7, 15, 31, 63}, separations[] = {0, 3, 1, 3, 1};
  if (size < 8) return FAIL(EINVAL);
  /* It leaves a note before the old state, so the record must have been cleared. */
  if (data->state) data->state[-1] = data->rand_type;
  int type = (size >= 32) + (size >= 64) + (size >= 128) + (size >= 256);
  int32_t *state = (int32_t *)bytes + 1;
  *data = (struct random_data){.state = state, .rand_type = type, .rand_deg = degrees[type], .rand_sep = separations[type], .end_ptr = state + degrees[type]};
  return srandom_r(seed, data);
}

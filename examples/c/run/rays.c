// Records by value: threads take rows from an atomic counter, and cast rays at spheres.
// Ten times the work: -D SIZE=15000
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#ifndef SIZE
#define SIZE 1500
#endif
enum { THREADS = 4, WIDTH = 400, SPHERES = 16 };
typedef struct { double x, y, z; } vector;
static struct { vector centre; double radius; } spheres[SPHERES];
static atomic_int next_row;
static atomic_long brightness;

static vector minus(vector a, vector b) { return (vector){a.x - b.x, a.y - b.y, a.z - b.z}; }
static vector times(vector a, double factor) { return (vector){a.x * factor, a.y * factor, a.z * factor}; }
static double dot(vector a, vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static vector unit(vector a) { return times(a, 1 / sqrt(dot(a, a))); }

static double shade(vector eye, vector direction) {
  double nearest = 1e9, light = 0;
  for (int i = 0; i < SPHERES; i++) {
    vector offset = minus(spheres[i].centre, eye);
    double along = dot(offset, direction), inside = spheres[i].radius * spheres[i].radius - dot(offset, offset) + along * along;
    if (inside > 0 && along - sqrt(inside) < nearest) {
      nearest = along - sqrt(inside);
      light = fabs(dot(unit(minus(times(direction, nearest), offset)), direction));
    }
  }
  return light;
}

static void *render(void *unused) {
  for (int row; (row = atomic_fetch_add(&next_row, 1)) < SIZE;) {
    long sum = 0;
    for (int column = 0; column < WIDTH; column++)
      sum += 255 * shade((vector){0, 0, -1}, unit((vector){(double)column / WIDTH - 0.5, (double)row / SIZE - 0.5, 1}));
    atomic_fetch_add(&brightness, sum);
  }
  return unused;
}

int main(void) {
  pthread_t threads[THREADS];
  for (int i = 0; i < SPHERES; i++) spheres[i].centre = (vector){i % 4 - 1.5, i / 4 - 1.5, 4 + i % 3}, spheres[i].radius = 0.45;
  for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, render, NULL);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  printf("%ld\n", (long)brightness);
}

// Floating point: threads work out the forces on their share of the bodies, step by step.
// Ten times the work: -D SIZE=400
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#ifndef SIZE
#define SIZE 40
#endif
enum { THREADS = 4, BODIES = 800 };
struct body { double x, y, z, vx, vy, vz, mass; };
static struct body bodies[BODIES];

static void *accelerate(void *argument) {
  for (long i = (long)argument; i < BODIES; i += THREADS) {
    double ax = 0, ay = 0, az = 0;
    for (int j = 0; j < BODIES; j++) {
      double dx = bodies[j].x - bodies[i].x, dy = bodies[j].y - bodies[i].y, dz = bodies[j].z - bodies[i].z;
      double square = dx * dx + dy * dy + dz * dz + 0.01;
      double pull = bodies[j].mass / (square * sqrt(square));
      ax += dx * pull, ay += dy * pull, az += dz * pull;
    }
    bodies[i].vx += ax * 0.001, bodies[i].vy += ay * 0.001, bodies[i].vz += az * 0.001;
  }
  return NULL;
}

int main(void) {
  for (int i = 0; i < BODIES; i++) bodies[i] = (struct body){i % 10, i / 10 % 10, i / 100, 0, 0, 0, 1 + i % 3};
  for (int step = 0; step < SIZE; step++) {
    pthread_t threads[THREADS];
    for (long i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, accelerate, (void *)i);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    for (struct body *body = bodies; body < bodies + BODIES; body++)
      body->x += body->vx * 0.001, body->y += body->vy * 0.001, body->z += body->vz * 0.001;
  }
  printf("%.9f %.9f\n", bodies[0].x, bodies[BODIES - 1].vz);
}

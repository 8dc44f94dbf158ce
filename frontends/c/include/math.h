#pragma once
#define M_PI 3.141592653589793
#define M_E 2.718281828459045
#define INFINITY (1.0f / 0.0f)
#define HUGE_VAL (1.0 / 0.0)
double fabs(double), floor(double), ceil(double), trunc(double), round(double), fmod(double, double);
double fmax(double, double), fmin(double, double);
double sqrt(double), exp(double), log(double), pow(double, double);
double sin(double), cos(double), tan(double), asin(double), acos(double), atan(double);
float fabsf(float), floorf(float), sqrtf(float);

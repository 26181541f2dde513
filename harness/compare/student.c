#include "harness/compare/student.h"

#include <math.h>

static int whole(double freedom) {
    return (int)fmax(1, fmin(200, round(freedom)));
}

// The finite series in the cosine of atan(t / sqrt(n)). Its absolute error is a few roundoffs.
double student_tail(double t, double freedom) {
    const int n = whole(freedom), odd = n % 2;
    const double angle = atan(t / sqrt(n)), cosine = cos(angle);
    double term = odd ? cosine : 1, sum = 0;
    for (int k = odd; k < n; k += 2) {
        sum += term;
        term *= cosine * cosine * (k + 1) / (k + 2);
    }
    return (1 - (odd ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum)) / 2;
}

// The tail is convex, so Newton's method climbs from 0 without overshooting.
double student_quantile(double tail, double freedom) {
    const double n = whole(freedom);
    const double peak = exp(lgamma((n + 1) / 2) - lgamma(n / 2)) / sqrt(n * M_PI);
    double t = 0, step = 1;
    while (step > 1e-7 * t) {
        step = (student_tail(t, n) - tail) / (peak * pow(1 + t * t / n, -(n + 1) / 2));
        t += step;
    }
    return t;
}

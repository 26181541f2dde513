// Discrete gamma rates (Yang 1994).
#pragma once

// The means of `count` equally likely stretches of the gamma distribution that has this shape and
// the mean 1.
void phylo_gamma_rates(double shape, int count, double *rates);

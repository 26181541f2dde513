// Yang's (1994) discrete gamma rates: one for each of `count` equally likely stretches.
#pragma once

// These have the mean 1,
void phylo_gamma_means(double shape, int count, double *rates);

// and these are relative to the largest.
void phylo_gamma_medians(double shape, int count, double *rates);

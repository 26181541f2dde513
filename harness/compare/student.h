// Student's t distribution. Degrees of freedom are rounded to a whole number from 1 to 200.
#pragma once

// The chance of a value above t.
double student_tail(double t, double freedom);

// The t that has that tail, which is at most a half.
double student_quantile(double tail, double freedom);

// Which processors a worker runs on.
#pragma once

// Keeps this process's OpenMP threads on `count` of the processors that it may use, from number
// `first` on. Does nothing if `count` is 0, or if it may use no more than that.
void run_confine(int first, int count);

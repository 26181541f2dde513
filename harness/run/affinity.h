// How many threads a process has, and which processors they run on.
#pragma once

// For the start of a process. By default it then has as many threads as its processors, its quota
// and OMP_THREAD_LIMIT allow, and every team is as large as was asked for: OpenBLAS would wait for
// ever on a smaller one.
void run_settle_threads(void);

// Sets the thread count of OpenMP and OpenBLAS, unless it is 0. Returns the one that was in force.
int run_use_threads(int count);

// OMP_PROC_BIND and OMP_PLACES bind the first thread to one processor as the program loads, and
// children would inherit that. This gives it all of the process's again.
void run_unbind(void);

// Keeps this process's OpenMP threads on `count` of the processors that it may use, from number
// `first` on. Does nothing if `count` is 0, or if it may use no more than that.
void run_confine(int first, int count);

// A program that is started from here on will not have OpenMP bind its threads.
void run_drop_binding(void);

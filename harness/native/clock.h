/* The clocks. Readings are 64 bits wide, and differences are taken modulo 2^64. */
#ifndef RUNNER_CLOCK_H
#define RUNNER_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

/* Chooses what `clock_read` reads: "perf-cycles", "tsc", "cntvct" or "monotonic". The cycle
 * counter counts the calling thread, which is pinned to `core`. Where the cores are of several
 * kinds, `pmu` is the type of that core's counters, and otherwise 0. A clock that is missing is a
 * fault, or kills the process. */
void clock_select(const char *name, int core, uint64_t pmu);

/* Fenced: earlier instructions have finished, and later ones have not begun. */
extern uint64_t (*clock_read)(void);

extern bool clock_counts_cycles;
uint64_t clock_ns(void);

#endif

/* Times one call, leaving out any time for which the scheduler gave the core to someone else.
 *
 * A median ignores the rare short call that is interrupted. A call as long as a time slice is
 * interrupted nearly always, and a timer, unlike a cycle counter, runs on meanwhile. */
#ifndef RUNNER_STOPWATCH_H
#define RUNNER_STOPWATCH_H

#include "clock.h"

#include <stdbool.h>

/* With a cycle counter, the calls' real time beside their cycles, which gives the core's rate. */
typedef struct {
    uint64_t calls, ns, elapsed;
} stopwatch_sums;

typedef struct {
    bool careful; /* watch the scheduler, at the price of system calls around the timed one */
    uint64_t start, start_ns, wall_ns, running_ns;
    long sleeps;
    uint64_t preempted_ns; /* over all calls */
    stopwatch_sums sums;
} stopwatch;

void stopwatch_watch(stopwatch *w);
uint64_t stopwatch_discount(stopwatch *w, uint64_t elapsed);

static inline void stopwatch_start(stopwatch *w) {
    if (w->careful) {
        stopwatch_watch(w);
    }
    if (clock_counts_cycles) {
        w->start_ns = clock_ns();
    }
    w->start = clock_read();
}

static inline uint64_t stopwatch_stop(stopwatch *w) {
    const uint64_t elapsed = clock_read() - w->start;
    if (clock_counts_cycles) {
        w->sums.ns += clock_ns() - w->start_ns;
        w->sums.elapsed += elapsed;
        w->sums.calls++;
    }
    return w->careful ? stopwatch_discount(w, elapsed) : elapsed;
}

#endif

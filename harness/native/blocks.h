/* A task is one plug-in's exchange, or one of its components. It is timed in short blocks. */
#ifndef RUNNER_BLOCKS_H
#define RUNNER_BLOCKS_H

#include "gauges.h"
#include "series.h"
#include "session.h"
#include "stopwatch.h"

typedef struct {
    plugin *p;
    const kem_component *component; /* null for the exchange */
    buffer scratch;
    uint64_t calls; /* of a component, in one sample */
    stopwatch watch;
    uint64_t budget_ns, spent_ns;
    uint64_t shortest_ns;                /* of a sample; at first what the harness expects, or 0 */
    bool was_quiet;                      /* its last block, as far as the runner can tell */
    series blocks;                       /* as gauges.c notes them */
    series samples[OPERATION_COUNT + 1]; /* the operations and then their sum; or the component */
    int64_t trials, failures;
} task;

/* Warms up unless the task ran last, then takes samples between gauges for about `block_ns`;
 * always at least one, unless it waits in vain for an undisturbed core, and returns false. */
bool block_run(session *s, task *t, gauges *g, uint64_t block_ns, bool ran_last);

#endif

/* The evidence around each block of samples: the state of the core, as the yardsticks show it. */
#ifndef RUNNER_GAUGES_H
#define RUNNER_GAUGES_H

#include "request.h"
#include "series.h"
#include "stopwatch.h"

typedef struct {
    series readings;            /* three for each gauge: a chain, the flood, and a chain */
    series stretch, stretch_ns; /* in both clocks, each too short to be descheduled often */
    uint64_t overhead;
    uint64_t least_width; /* thousandths of an instruction a cycle; 0 waits for nothing */
    uint64_t patience_ns, waited_ns;
    size_t block_gauge;
    uint64_t block_start_ns;
} gauges;

/* Takes LEAST_WIDTH and PATIENCE_NS from the request, and the first readings. */
void gauges_open(gauges *g, request *words);

void gauges_read(gauges *g);

/* Begins a block, once the core is undisturbed. False if patience ran out first. */
bool gauges_begin_block(gauges *g, stopwatch *w);

/* Notes the block, and lets another follow at once. The counts are of the samples so far: whole
 * ones, and those of an exchange's reply. A process that waits for an undisturbed core counts a
 * disturbed block as waiting, and gets false. */
bool gauges_end_block(gauges *g, stopwatch *w, series *blocks, size_t wholes, size_t replies);

/* Replies with the readings and the clock's overhead, and frees them. */
void gauges_reply(gauges *g);

#endif

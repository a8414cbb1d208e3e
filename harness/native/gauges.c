#include "gauges.h"

#include "clock.h"
#include "session.h"
#include "yardstick.h"

#include <errno.h>
#include <sched.h>
#include <string.h>

enum { OVERHEAD_SAMPLES = 101, READINGS_PER_GAUGE = 3, STRETCHES = 3, GAUGES_PER_STRETCH = 8 };
enum { SPELL_GAUGES = 8 }; /* a neighbour may pause for one gauge, and seldom does for these */

static uint64_t time_call(void (*work)(unsigned), unsigned amount) {
    const uint64_t start = clock_read();
    work(amount);
    return clock_read() - start;
}

static size_t last_gauge(const gauges *g) {
    return g->readings.count / READINGS_PER_GAUGE - 1;
}

/* A long call pushes this code out of every cache, so a short trial brings it back first. */
void gauges_read(gauges *g) {
    time_call(yardstick_flood, FLOOD_INSTRUCTIONS / 32);
    time_call(yardstick_chain, CHAIN_STEPS / 32);
    series_add(&g->readings, time_call(yardstick_chain, CHAIN_STEPS));
    series_add(&g->readings, time_call(yardstick_flood, FLOOD_INSTRUCTIONS));
    series_add(&g->readings, time_call(yardstick_chain, CHAIN_STEPS));
}

static void read_first_gauges(gauges *g) {
    g->overhead = UINT64_MAX;
    for (int stretch = 0; stretch < STRETCHES; stretch++) {
        const uint64_t start_ns = clock_ns(), start = clock_read();
        for (int i = 0; i < 16; i++) {
            yardstick_chain(CHAIN_STEPS);
        }
        const uint64_t end_ns = clock_ns(), end = clock_read();
        series_add(&g->stretch, end - start);
        series_add(&g->stretch_ns, end_ns - start_ns);
        for (int i = 0; i < GAUGES_PER_STRETCH; i++) {
            gauges_read(g);
            const uint64_t before = clock_read(), overhead = clock_read() - before;
            g->overhead = overhead < g->overhead ? overhead : g->overhead;
        }
    }
}

void gauges_open(gauges *g, request *words) {
    *g = (gauges){.least_width = request_number(words)};
    g->patience_ns = request_number(words);
    read_first_gauges(g);
}

/* This only steers the waiting. The harness judges each block afterwards. */
static bool seems_undisturbed(const gauges *g, size_t gauge) {
    const int64_t *found = g->readings.values + READINGS_PER_GAUGE * gauge;
    const double chain = (double)(found[0] < found[2] ? found[0] : found[2]) - (double)g->overhead;
    const double flood = (double)found[1] - (double)g->overhead;
    return g->least_width == 0 ||
           1000.0 * FLOOD_INSTRUCTIONS * chain >= (double)g->least_width * CHAIN_STEPS * flood;
}

static bool wait_for_quiet(gauges *g) {
    for (int spell = 0; spell < SPELL_GAUGES;) {
        if (g->waited_ns >= g->patience_ns) {
            return false;
        }
        const uint64_t start_ns = clock_ns();
        g->readings.count -= READINGS_PER_GAUGE;
        gauges_read(g);
        spell = seems_undisturbed(g, last_gauge(g)) ? spell + 1 : 0;
        g->waited_ns += clock_ns() - start_ns;
    }
    return true;
}

static void open_block(gauges *g, stopwatch *w) {
    g->block_gauge = last_gauge(g);
    g->block_start_ns = clock_ns();
    w->sums = (stopwatch_sums){0};
}

bool gauges_begin_block(gauges *g, stopwatch *w) {
    gauges_read(g);
    const size_t gauge = last_gauge(g);
    const bool quiet = seems_undisturbed(g, gauge - 1) && seems_undisturbed(g, gauge);
    if (g->least_width && (g->waited_ns >= g->patience_ns || !(quiet || wait_for_quiet(g)))) {
        return false;
    }
    open_block(g, w);
    return true;
}

bool gauges_end_block(gauges *g, stopwatch *w, series *blocks, size_t wholes, size_t replies) {
    gauges_read(g);
    const uint64_t fields[] = {g->block_gauge, last_gauge(g), wholes,         replies,
                               w->sums.calls,  w->sums.ns,    w->sums.elapsed};
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        series_add(blocks, fields[i]);
    }
    bool quiet = true;
    for (size_t gauge = g->block_gauge; gauge <= last_gauge(g); gauge++) {
        quiet &= seems_undisturbed(g, gauge);
    }
    g->waited_ns += quiet ? 0 : clock_ns() - g->block_start_ns;
    open_block(g, w);
    return quiet;
}

void gauges_reply(gauges *g) {
    series overhead = {0}, overhead_ns = {0};
    for (int i = 0; i < OVERHEAD_SAMPLES; i++) {
        stopwatch empty = {0};
        stopwatch_start(&empty);
        series_add(&overhead, stopwatch_stop(&empty));
        series_add(&overhead_ns, empty.sums.ns);
    }
    series_reply("overhead", &overhead);
    series_reply("overhead_ns", &overhead_ns);
    series_reply("gauges", &g->readings);
    series_reply("stretch", &g->stretch);
    series_reply("stretch_ns", &g->stretch_ns);
    reply_integer("waited_ns", (int64_t)g->waited_ns);
    reply_integer("chain_steps", CHAIN_STEPS);
    reply_integer("flood_instructions", FLOOD_INSTRUCTIONS);
    reply_integer("counts_cycles", clock_counts_cycles);
}

/* clock NAME CORE PMU: pins this thread, selects the clock and shows how it behaves. */
void serve_clock(session *s, request *words) {
    (void)s;
    const char *name = request_word(words);
    const size_t core = request_number(words);
    const uint64_t pmu = request_number(words);
    cpu_set_t *cores = must_have(CPU_ALLOC(core + 1));
    CPU_ZERO_S(CPU_ALLOC_SIZE(core + 1), cores);
    CPU_SET_S(core, CPU_ALLOC_SIZE(core + 1), cores);
    if (sched_setaffinity(0, CPU_ALLOC_SIZE(core + 1), cores)) {
        reply_fault("cannot pin to core %zu: %s", core, strerror(errno));
    }
    CPU_FREE(cores);
    clock_select(name, (int)core, pmu);
    gauges g = {0};
    read_first_gauges(&g);
    gauges_reply(&g);
}

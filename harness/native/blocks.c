#include "blocks.h"

#include "clock.h"

#include <unistd.h>

enum {
    WARM_UP_CALLS = 2,            /* the third call after a switch is within 1% of steady */
    TABLE_WARM_UP_CALLS = 3,      /* what set-up made may be megabytes, which settle in L3 slowly */
    WARM_UP_NS = 500000,          /* one call this long has warmed the caches by itself */
    SLOW_EXCHANGE_NS = 100000000, /* cold caches and page faults vanish in these */
    SLOW_COMPONENT_NS = 2000000,
    COMPONENT_SAMPLE_NS = 4000,  /* long against the clock's step and overhead */
    CAREFUL_NS = 200000,         /* shorter samples are seldom interrupted */
    LONG_EXCHANGE_NS = 8000000,  /* cold caches vanish in these, and page faults do not */
    GAUGED_EXCHANGE_NS = 150000, /* from here each is a block, gauged between its operations */
    MAX_CALLS = 4096,
    MAX_REPEATS = 32
};

/* Every exchange has fresh keys, so that no branch predictor learns one key's rejections.
 * Where key generation dwarfs the rest, further encapsulations to that key fill in. */
static void sample_exchange(session *s, task *t, gauges *within) {
    const plugin *p = t->p;
    uint64_t elapsed[OPERATION_COUNT];
    bool agreed = true;
    for (uint64_t repeat = 0; repeat < MAX_REPEATS; repeat++) {
        for (operation op = repeat ? ENCAPS : KEYPAIR; op < OPERATION_COUNT; op++) {
            stopwatch_start(&t->watch);
            const int result = plugin_call(p, op, &s->random.rng);
            elapsed[op] = stopwatch_stop(&t->watch);
            agreed &= plugin_judge(p, op, result);
            series_add(&t->samples[op], elapsed[op]);
            if (within && repeat == 0 && op != DECAPS) {
                gauges_read(within);
            }
        }
        const uint64_t reply = elapsed[ENCAPS] + elapsed[DECAPS];
        if (repeat == 0) {
            series_add(&t->samples[OPERATION_COUNT], elapsed[KEYPAIR] + reply);
        }
        if (8 * (repeat + 1) * reply >= elapsed[KEYPAIR]) {
            break;
        }
    }
    t->trials++;
    t->failures += !agreed;
}

static void sample_component(session *s, task *t) {
    stopwatch_start(&t->watch);
    for (uint64_t i = 0; i < t->calls; i++) {
        t->component->run(t->p->context, t->scratch.data, &s->random.rng);
    }
    series_add(&t->samples[0], stopwatch_stop(&t->watch));
}

static uint64_t sample(session *s, task *t, gauges *within) {
    const uint64_t start = clock_ns();
    t->watch.careful = t->shortest_ns == 0 || t->shortest_ns >= CAREFUL_NS;
    if (t->component) {
        sample_component(s, t);
    } else {
        sample_exchange(s, t, within);
    }
    const uint64_t ns = clock_ns() - start;
    t->shortest_ns = t->shortest_ns && t->shortest_ns < ns ? t->shortest_ns : ns;
    return ns;
}

static void warm_up(session *s, task *t) {
    const bool first_block = t->samples[0].count == 0;
    size_t kept[OPERATION_COUNT + 1];
    for (size_t i = 0; i <= OPERATION_COUNT; i++) {
        kept[i] = t->samples[i].count;
    }
    const bool tables = t->p->kem->setup && !t->component;
    const int calls = tables ? TABLE_WARM_UP_CALLS : WARM_UP_CALLS;
    uint64_t ns = sample(s, t, NULL);
    for (int call = 1; call < calls && ns < (tables ? LONG_EXCHANGE_NS : WARM_UP_NS); call++) {
        ns = sample(s, t, NULL);
    }
    while (first_block && t->component && ns < COMPONENT_SAMPLE_NS && t->calls < MAX_CALLS) {
        t->calls *= 2;
        ns = sample(s, t, NULL);
    }
    for (size_t i = 0; i <= OPERATION_COUNT; i++) {
        t->samples[i].count = kept[i];
    }
}

/* Whether a call is a warm-up or a sample is settled before it is made. Keeping one because it
 * turned out slow would bias the median of code whose cost varies. */
bool block_run(session *s, task *t, gauges *g, uint64_t block_ns, bool ran_last) {
    session_enter(s, t->p, t->component ? t->component->name : "an exchange");
    const uint64_t start = clock_ns(), waited_ns = g->waited_ns;
    const bool slow = t->shortest_ns >= (t->component ? SLOW_COMPONENT_NS : LONG_EXCHANGE_NS);
    if (slow && !t->component && t->samples[0].count == 0 && t->shortest_ns < SLOW_EXCHANGE_NS) {
        warm_up(s, t);
    }
    if (!gauges_begin_block(g, &t->watch)) {
        return false;
    }
    if (g->waited_ns != waited_ns) {
        alarm(s->timeout); /* the wait was not the plug-in's doing */
    }
    /* A busy neighbour empties the caches, so warming up lies within the gauges too. */
    if (!slow && (!ran_last || !t->was_quiet || g->waited_ns != waited_ns)) {
        warm_up(s, t);
        gauges_read(g);
    }
    gauges *within = t->shortest_ns >= GAUGED_EXCHANGE_NS ? g : NULL;
    uint64_t sampled_ns = 0;
    bool useful = false;
    do {
        do {
            sampled_ns += sample(s, t, within);
        } while (sampled_ns < block_ns && !within);
        t->was_quiet = gauges_end_block(g, &t->watch, &t->blocks, t->samples[0].count,
                                        t->samples[ENCAPS].count);
        useful |= t->was_quiet;
    } while (sampled_ns < block_ns && t->was_quiet);
    t->spent_ns += useful ? clock_ns() - start - (g->waited_ns - waited_ns) : 0;
    return true;
}

#include "stopwatch.h"

#include <sys/resource.h>
#include <time.h>

/* Less than this is the skew between reading one clock and the other. */
enum { LEAST_PREEMPTION_NS = 20000 };

static uint64_t running_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

static long sleeps(void) {
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

/* Reading the thread's time invites the scheduler to act, so the wall clock is read inside. */
void stopwatch_watch(stopwatch *w) {
    w->sleeps = sleeps();
    w->running_ns = running_ns();
    w->wall_ns = clock_ns();
}

uint64_t stopwatch_discount(stopwatch *w, uint64_t elapsed) {
    const uint64_t wall = clock_ns() - w->wall_ns, running = running_ns() - w->running_ns;
    /* A call that waits by its own choice, for a device or for its threads, is charged for it. */
    if (wall < running + LEAST_PREEMPTION_NS || running == 0 || sleeps() != w->sleeps) {
        return elapsed;
    }
    w->preempted_ns += wall - running;
    if (clock_counts_cycles) {
        w->sums.ns -= wall - running;
        return elapsed;
    }
    if ((int64_t)elapsed < 0) {
        return elapsed;
    }
    return (uint64_t)((double)elapsed * (double)running / (double)wall);
}

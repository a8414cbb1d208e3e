#include "clock.h"

#include "reply.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

uint64_t (*clock_read)(void) = clock_ns;
bool clock_counts_cycles;

static int cycle_counter = -1;

uint64_t clock_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

/* The system call is the fence. Its cycles in the kernel are not counted. */
static uint64_t read_cycles(void) {
    uint64_t cycles;
    if (read(cycle_counter, &cycles, sizeof cycles) != sizeof cycles) {
        reply_fault("the cycle counter was taken by another program");
    }
    return cycles;
}

/* Without a core and a type, the kernel gives the event to one kind of core, perhaps not ours. */
static void open_cycle_counter(int core, uint64_t pmu) {
    struct perf_event_attr event = {
        .type = PERF_TYPE_HARDWARE,
        .size = sizeof event,
        .config = pmu << 32 | PERF_COUNT_HW_CPU_CYCLES,
        .pinned = 1, /* never shared in turns with other events, which would scale the counts */
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
    cycle_counter = (int)syscall(SYS_perf_event_open, &event, 0, core, -1, PERF_FLAG_FD_CLOEXEC);
    if (cycle_counter < 0 && (errno == EACCES || errno == EPERM)) {
        reply_fault("not permitted; set kernel.perf_event_paranoid to 2 or less, and in a "
                    "container allow perf_event_open");
    }
    if (cycle_counter < 0) {
        reply_fault(
            "the kernel offers no cycle counter (%s); a virtual machine needs a virtual PMU",
            strerror(errno));
    }
}

#if defined(__x86_64__)
#define TIMER_NAME "tsc"
static uint64_t read_timer(void) {
    uint32_t low, high;
    __asm__ volatile("lfence; rdtsc; lfence" : "=a"(low), "=d"(high) : : "memory");
    return (uint64_t)high << 32 | low;
}
#elif defined(__aarch64__)
#define TIMER_NAME "cntvct"
static uint64_t read_timer(void) {
    uint64_t ticks;
    __asm__ volatile("isb; mrs %0, cntvct_el0; isb" : "=r"(ticks) : : "memory");
    return ticks;
}
#endif

void clock_select(const char *name, int core, uint64_t pmu) {
    if (strcmp(name, "perf-cycles") == 0) {
        open_cycle_counter(core, pmu);
        clock_counts_cycles = true;
        clock_read = read_cycles;
#ifdef TIMER_NAME
    } else if (strcmp(name, TIMER_NAME) == 0) {
        clock_read = read_timer;
#endif
    } else if (strcmp(name, "monotonic") == 0) {
        clock_read = clock_ns;
    } else {
        reply_fault("this architecture does not have it");
    }
}

#include "yardstick.h"

#include <stdint.h>

#define OPAQUE(x) __asm__ volatile("" : "+r"(x))
#define TIMES_4(code) code code code code
#define TIMES_16(code) TIMES_4(TIMES_4(code))

/* The operand is a register, because some cores add small constants at no cost. */
#define TWO_STEPS(x, operand)                                                                      \
    (x) += (operand);                                                                              \
    OPAQUE(x);                                                                                     \
    (x) ^= (operand);                                                                              \
    OPAQUE(x);

/* A turn is 95 instructions and its branch. The whole loop is assembly, so that every compiler
 * gives one width. On x86 a run of one-byte instructions would not fit the cache of decoded ones.
 */
#if defined(__x86_64__)
#define FLOOD_LOOP ".p2align 6\n1: .rept 95\n nopl (%%rax)\n .endr\n dec %0\n jnz 1b"
#elif defined(__aarch64__)
#define FLOOD_LOOP ".p2align 6\n1: .rept 95\n nop\n .endr\n subs %0, %0, 1\n b.ne 1b"
#endif

__attribute__((aligned(64))) void yardstick_chain(unsigned steps) {
    uint64_t x = 1, operand = 0x9e3779b97f4a7c15u;
    OPAQUE(operand);
    for (unsigned i = 0; i < steps / 32; i++) {
        TIMES_16(TWO_STEPS(x, operand))
    }
}

void yardstick_flood(unsigned instructions) {
    uint64_t turns = instructions / 96;
#ifdef FLOOD_LOOP
    __asm__ volatile(FLOOD_LOOP : "+r"(turns) : : "cc");
#else
    for (; turns; turns--) {
        __asm__ volatile(".rept 95\n nop\n .endr");
    }
#endif
}

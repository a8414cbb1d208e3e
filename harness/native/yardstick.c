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

/* Three bytes each on x86: a denser run would not fit the cache of decoded instructions. */
#if defined(__x86_64__)
#define NOTHING "nopl (%rax)"
#else
#define NOTHING "nop"
#endif

__attribute__((aligned(64))) void yardstick_chain(unsigned steps) {
    uint64_t x = 1, operand = 0x9e3779b97f4a7c15u;
    OPAQUE(operand);
    for (unsigned i = 0; i < steps / 32; i++) {
        TIMES_16(TWO_STEPS(x, operand))
    }
}

/* The loop's own branch is the 96th. */
__attribute__((aligned(64))) void yardstick_flood(unsigned instructions) {
    for (unsigned left = instructions / 96; left;) {
        __asm__ volatile(".rept 95\n" NOTHING "\n.endr");
        OPAQUE(left);
        left--;
    }
}

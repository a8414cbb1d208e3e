/* Fixed work, timed around each block to show what state the core was in. */
#ifndef RUNNER_YARDSTICK_H
#define RUNNER_YARDSTICK_H

enum { CHAIN_STEPS = 1 << 14, FLOOD_INSTRUCTIONS = 96 * 1024 };

/* One-cycle instructions, each waiting for the last: it takes that many cycles. A multiple of 32.
 */
void yardstick_chain(unsigned steps);

/* Instructions that do nothing, a multiple of 96, and so run as fast as the core takes them in.
 * A sibling thread shares that stage whatever it computes. Arithmetic would be a worse gauge:
 * integer work hardly slows beside a neighbour that halves the speed of vector code. */
void yardstick_flood(unsigned instructions);

#endif

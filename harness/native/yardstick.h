/* Fixed work, timed around each block to show what state the core was in. */
#ifndef RUNNER_YARDSTICK_H
#define RUNNER_YARDSTICK_H

enum { CHAIN_STEPS = 1 << 14, FLOOD_INSTRUCTIONS = 96 * 1024 };

/* CHAIN_STEPS one-cycle instructions, each waiting for the last: it takes that many cycles. */
void yardstick_chain(void);

/* FLOOD_INSTRUCTIONS that do nothing, and so run as fast as the core can take instructions in.
 * A sibling thread shares that stage whatever it computes. Arithmetic would be a worse gauge:
 * integer work hardly slows beside a neighbour that halves the speed of vector code. */
void yardstick_flood(void);

#endif

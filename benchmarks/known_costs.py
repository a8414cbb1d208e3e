"""The cycles that `harness run` finds for plug-ins whose true cycles are known."""

import subprocess
import tempfile
from pathlib import Path

import harness
from harness.catalog.families import SCHEMES

# A 64-bit multiplication takes three cycles on Zen, and on Intel's cores since Nehalem. The
# runner's own chain is of additions, so the two share no assumption.
_SOURCE = """
#include "kem.h"
#include <string.h>
static void spend(uint64_t cycles) {
    uint64_t x = 3;
    for (uint64_t i = 0; i < cycles / 30; i++) {
        __asm__ volatile(".rept 10\\n imul %0, %0\\n .endr" : "+r"(x));
    }
}
static int keypair(const void *context, uint8_t *pk, uint8_t *sk, kem_rng *rng) {
    kem_random(rng, sk, 32);
    memcpy(pk, sk, 32);
    spend(LEAST + (uint64_t)(MOST - LEAST) * (256 * sk[0] + sk[1]) / 65535);
    return 0;
}
static int encaps(const void *context, uint8_t *ct, uint8_t *ss, const uint8_t *pk, kem_rng *rng) {
    kem_random(rng, ss, 32);
    for (int i = 0; i < 32; i++) ct[i] = ss[i] ^ pk[i];
    return 0;
}
static int decaps(const void *context, uint8_t *ss, const uint8_t *ct, const uint8_t *sk) {
    for (int i = 0; i < 32; i++) ss[i] = ct[i] ^ sk[i];
    return 0;
}
const kem_descriptor kem_plugin = {
    .abi_version = KEM_ABI_VERSION, .flags = KEM_CALLER_RANDOM, .scheme = "known", .backend = "x86",
    .pk_bytes = 32, .sk_bytes = 32, .ct_bytes = 32, .ss_bytes = 32,
    .keypair = keypair, .encaps = encaps, .decaps = decaps,
};
"""
CASES = [(least, factor * least) for factor in (1, 3) for least in (30_000, 900_000, 30_000_000)]


def main() -> None:
    print("| True cycles | True median | Measured | Error |\n|---|--:|--:|--:|")
    for least, most in CASES:
        with tempfile.TemporaryDirectory() as folder:
            plugin, flags = Path(folder, "known.so"), [f"-DLEAST={least}", f"-DMOST={most}"]
            command = ["cc", "-O2", "-shared", "-fPIC", f"-I{SCHEMES / 'include'}", *flags]
            subprocess.run([*command, "-xc", "-", "-o", plugin], input=_SOURCE.encode(), check=True)
            frame = harness.run(external=plugin, results=folder)
        [found], true = frame[frame.operation == "keypair"].cycles, (least + most) / 2
        law = f"{least:,}" if least == most else f"evenly from {least:,} to {most:,}"
        print(f"| {law} | {true:,.0f} | {found:,.0f} | {found / true - 1:+.1%} |", flush=True)


if __name__ == "__main__":
    main()

"""The sampler for any noise law."""

from functools import cache

import numpy as np
import pytest
from Crypto.Cipher import ChaCha20

from harness.build.headers.noise import noise_header
from harness.model.isa import ISAS
from harness.model.noise import parse_noise, probabilities
from tests.support.probes import header_probe

KEY = bytes(range(32))
PROBE = """
#include "common/noise.h"
KEM_EXPORT void sample(int16_t *out, size_t count, const uint8_t *key, uint64_t nonce) {
    noise_sample(out, count, key, nonce);
}
#if !NOISE_IS_GAUSSIAN
KEM_EXPORT void from_bytes(int16_t *out, size_t count, const uint8_t *bytes) {
    for (size_t i = 0; i < count; i++) out[i] = noise_from_bytes(bytes + i * NOISE_SAMPLE_BYTES);
}
#endif
"""
LAWS = ["table:88,61,20,3", "table:0,1,0,2", "uniform:5", "cbd:3", "cbd:52", "dgauss:1.5"]


@cache
def probe(law):
    return header_probe("ref", noise_header(parse_noise(law), ISAS["ref"]), PROBE)


def from_words(law, words):
    out = np.empty(len(words), np.int16)
    probe(law).from_bytes(out, len(words), words)
    return out


@pytest.mark.parametrize("text", LAWS)
def test_frequencies_follow_the_law(text):
    law, out = parse_noise(text), np.empty(200_000, np.int16)
    probe(text).sample(out, len(out), KEY, 0)
    expected = len(out) * np.array(probabilities(law))
    observed = np.bincount(out + law.bound, minlength=len(expected))
    assert np.all(np.abs(observed - expected) <= 5 * np.sqrt(expected))


def test_a_table_with_a_power_of_two_for_its_total_is_exact():
    samples = from_words("table:88,61,20,3", np.arange(1 << 16, dtype="<u2"))
    assert (np.bincount(samples + 3) / 256).tolist() == [3, 20, 61, 88, 61, 20, 3]


def test_other_tables_step_within_one_part_in_two_to_the_63():
    steps = [2**63 * k // 11 for k in (1, 3, 5, 7, 9)]
    ys = [0, *(y for step in steps for y in (step - 1, step)), 2**63 - 1]
    for sign in (0, 1):
        samples = from_words("uniform:5", np.array([2 * y + sign for y in ys], "<u8"))
        assert samples.tolist() == [(-1) ** sign * (i // 2) for i in range(12)]


@pytest.mark.parametrize(("k", "width"), [(3, 4), (52, 16)])
def test_a_binomial_sample_counts_two_k_fresh_bits(k, width):
    out = np.full(1002, 999, np.int16)
    probe(f"cbd:{k}").sample(out, 1001, KEY, 7)
    stream = ChaCha20.new(key=KEY, nonce=(7).to_bytes(8, "little")).encrypt(bytes(1001 * width))
    bits = np.unpackbits(np.frombuffer(stream, np.uint8), bitorder="little").reshape(1001, -1)
    assert out.tolist() == [*(bits[:, : 2 * k].sum(axis=1, dtype=int) - k), 999]

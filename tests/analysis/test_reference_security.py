"""Attack costs and divergences against values that were computed independently of this code."""

import math
from dataclasses import astuple

import pytest

from harness.analysis.security.core_svp import FRODO, ROUND5, dual, primal
from harness.model.parameters import Lwe
from harness.papers.recompute import recompute
from harness.papers.tables import tables_of
from tests.support.analysis import catalog_estimate, catalog_set


def outcomes(paper, table):
    return recompute(tables_of(paper)[table])


@pytest.mark.parametrize(
    ("name", "block", "classical", "quantum"),
    [
        ("bcns", 296, 86.6, 78.5),
        ("newhope-2015", 932, 272.6, 247.2),
        ("newhope-usenix", 967, 282.8, 256.5),
        ("frodo-challenge", 266, 77.8, 70.6),
        ("frodo-classical", 442, 129.3, 117.2),
        ("frodo-recommended", 489, 143.0, 129.7),
        ("frodo-paranoid", 581, 169.9, 154.1),
        ("frodokem-640-aes", 485, 141.9, 128.65),
        ("frodokem-976-aes", 706, 206.5, 187.3),
        ("frodokem-1344-aes", 929, 271.7, 246.4),
        ("r5n1-1-cpa-a0", 422, 123.4, 111.9),
        ("r5n1-3-cpa-a0", 658, 192.5, 174.5),
        ("r5n1-5-cpa-a0", 847, 247.7, 224.7),
        ("r5n1-1-cca-a0", 469, 137.2, 124.4),
        ("r5n1-3-cca-a0", 631, 184.6, 167.4),
        ("r5n1-5-cca-a0", 848, 248.0, 224.9),
        ("ml-kem-768", 623, 182.22, 165.26),
        ("ringprime-337-uniform", 217, 63.47, 57.56),
        ("ringprime-337-gauss", 218, 63.76, 57.83),
        ("ringprime-433-uniform", 299, 87.45, 79.31),
        ("ringprime-433-gauss", 300, 87.74, 79.58),
        ("ringprime-541-uniform", 390, 114.07, 103.45),
        ("ringprime-541-gauss", 391, 114.36, 103.72),
        ("ringprime-631-uniform", 468, 136.88, 124.14),
        ("ringprime-631-gauss", 469, 137.17, 124.41),
        ("ringprime-739-uniform", 564, 164.96, 149.61),
        ("ringprime-739-gauss", 565, 165.25, 149.87),
        ("ringprime-821-uniform", 637, 186.31, 168.97),
        ("ringprime-821-gauss", 639, 186.90, 169.50),
        ("ringpow2-512-uniform", 391, 114.36, 103.72),
        ("ringpow2-512-gauss", 392, 114.65, 103.98),
        ("ringpow2-1024-uniform", 851, 248.90, 225.73),
        ("ringpow2-1024-gauss", 853, 249.49, 226.26),
    ],
)
def test_one_model_for_all(name, block, classical, quantum):
    found = catalog_estimate(name)
    assert (found.primal_block, found.security_kind) == (block, "estimate")
    assert [found.classical_bits, found.quantum_bits] == pytest.approx(
        [classical, quantum], abs=0.05
    )
    if name.startswith("ring"):
        assert found.classical_bits - found.dual_classical_bits <= 1.2


@pytest.mark.parametrize(
    ("n", "q", "variance", "expected_primal", "expected_dual"),
    [
        (
            1024,
            2**32 - 1,
            3.192**2,
            (296, 1062, 86.57, 78.52, 61.43),
            (296, 1055, 86.57, 78.52, 61.43),
        ),
        (743, 2048, 2 / 3, (603, 613, 176.37, 159.95, 125.13), (600, 635, 175.72, 159.39, 124.72)),
        (512, 12289, 12, (449, 623, 131.32, 119.10, 93.18), (448, 602, 131.03, 118.84, 92.97)),
        (1024, 12289, 8, (967, 1100, 282.83, 256.5, 200.67), (962, 1099, 281.37, 255.18, 199.63)),
    ],
)
def test_newhope_2016(n, q, variance, expected_primal, expected_dual):
    lwe = Lwe(n, q, math.sqrt(variance), 2 * n - 1)
    assert astuple(primal(lwe)) == pytest.approx(expected_primal, abs=0.05)
    assert astuple(dual(lwe)) == pytest.approx(expected_dual, abs=0.05)


def test_newhope_preprint_with_and_without_its_slip():
    blocks = [o for o in outcomes("newhope-2015", "table-1") if o.quantity == "block_size"]
    assert [o.ours for o in blocks] == [298, 235, 336, 935, 695, 1502]
    assert [o.ours_with_slip for o in blocks] == [294, 228, 330, 934, 691, 1498]


@pytest.mark.parametrize(
    ("name", "attack", "expected", "after_reduction"),
    [
        ("challenge", "primal", [338, 266], []),
        ("challenge", "dual", [331, 263], []),
        ("classical", "primal", [549, 442, 138.06, 126.03, 100.51], [132.04, 120.33, 95.52]),
        ("classical", "dual", [544, 438, 136.88, 124.96, 99.67], [130.89, 119.28, 94.70]),
        ("recommended", "primal", [716, 489, 151.96, 138.64, 110.41], [145.23, 132.06, 104.15]),
        ("recommended", "dual", [737, 485, 150.78, 137.57, 109.57], [144.06, 131.00, 103.32]),
        ("paranoid", "primal", [793, 581, 179.11, 163.30, 129.75], [178.48, 162.69, 129.23]),
        ("paranoid", "dual", [833, 576, 177.64, 161.96, 128.70], [177.00, 161.36, 128.18]),
    ],
)
@pytest.mark.parametrize("table", ["table-3", "full-table-3"])
def test_frodo_table_3(table, name, attack, expected, after_reduction):
    row = [
        o.ours
        for o in outcomes("frodo-2016", table)
        if (o.scheme, o.variant) == (f"frodo-{name}", attack)
    ]
    assert row[:5] == pytest.approx(expected, abs=0.05)
    assert row[5:] == pytest.approx(after_reduction, abs=0.2)


@pytest.mark.parametrize(
    ("n", "expected_primal", "expected_dual"),
    [
        (640, (485, 150.78, 137.57, 109.57), (481, 149.59, 136.50, 108.73)),
        (976, (706, 215.96, 196.74, 155.97), (701, 214.48, 195.40, 154.92)),
        (1344, (929, 281.57, 256.28, 202.64), (923, 279.81, 254.68, 201.39)),
    ],
)
def test_frodokem_with_the_log_block_term(n, expected_primal, expected_dual):
    lwe = catalog_set(f"frodokem-{n}-aes").lwe
    for attack, expected in ((primal, expected_primal), (dual, expected_dual)):
        block, _, *costs = astuple(attack(lwe, FRODO))
        assert (block, *costs) == pytest.approx(expected, abs=0.05)


def test_frodokem_dual_attack_in_the_one_model():
    found = [catalog_estimate(f"frodokem-{n}-aes").dual_classical_bits for n in (640, 976, 1344)]
    assert found == pytest.approx([141.6, 205.6, 270.55], abs=0.05)


@pytest.mark.parametrize(
    ("name", "block", "costs"),
    [
        ("1-cpa", 422, (132, 121)),
        ("3-cpa", 658, (201, 184)),
        ("5-cpa", 847, (257, 234)),
        ("1-cca", 469, (146, 133)),
        ("3-cca", 631, (194, 177)),
        ("5-cca", 848, (257, 234)),
    ],
)
def test_round5_with_its_own_constants(name, block, costs):
    attack = primal(catalog_set(f"r5n1-{name}-a2").lwe, ROUND5)
    assert attack.block == block
    assert (attack.classical_bits, attack.quantum_bits) == pytest.approx(costs, abs=1)


@pytest.mark.parametrize(
    ("name", "single", "exchange", "tolerance"),
    [("newhope-2015", 1.00103016, 194.75, 0.1), ("newhope-usenix", 1.00063573, 25.89, 0.05)],
)
def test_newhope_divergences(name, single, exchange, tolerance):
    found = catalog_estimate(name)
    assert found.renyi_divergence == pytest.approx(single, abs=1e-7)
    assert 2**found.log2_renyi_exchange == pytest.approx(exchange, abs=tolerance)


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("table-1", [1.0020824, 1.0000245, 1.0003011, 1.0000284]),
        ("full-table-1", [1.0021674, 1.0001925, 1.0003011, 1.0000146]),
    ],
)
def test_frodo_divergences(table, expected):
    found = [o.ours for o in outcomes("frodo-2016", table) if o.quantity == "renyi_divergence"]
    assert found == pytest.approx(expected, abs=1e-7)

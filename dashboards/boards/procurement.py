"""Time against bytes among the schemes that meet a buyer's requirements."""

from grafana_foundation_sdk.models.dashboard import Dashboard

from dashboards import variables
from dashboards.panels import dashboard_of, listing, points, warnings
from dashboards.queries import (
    EXCHANGE,
    IMPLEMENTATION,
    INTERVAL,
    LATEST,
    NOTE,
    SOUND,
    rounded_down,
    rounded_up,
)

# Each test is written so that a null fails it: an unknown figure meets no requirement.
_JUDGED = f"""
    WITH figures AS (
        SELECT *, pk_bytes + ct_bytes AS bytes, computed_quantum_bits AS bits,
            nullif('${{bits}}', 'any')::float8 AS least_bits,
            nullif('${{failure}}', 'any')::float8 AS most_log2
        FROM {SOUND} AS m LEFT JOIN {EXCHANGE}
    ), judged AS (
        SELECT *, concat_ws('; ',
            warnings,
            CASE WHEN time IS NULL THEN coalesce(note, 'exchange not timed') END,
            CASE WHEN bytes IS NULL THEN 'sizes unknown' END,
            CASE WHEN least_bits IS NULL THEN NULL
                WHEN computed_security_kind IS DISTINCT FROM 'estimate' OR bits IS NULL
                    THEN 'security not estimated'
                WHEN bits < least_bits THEN 'too few bits' END,
            CASE WHEN most_log2 IS NULL THEN NULL
                WHEN computed_log2_failure IS NULL
                    AND computed_failure_kind IS DISTINCT FROM 'zero'
                    THEN 'failure rate not computed'
                WHEN computed_log2_failure > most_log2 THEN 'failure rate too high'
                WHEN failed_exchanges > 2 ^ most_log2 * trials THEN 'exchanges failed' END,
            CASE WHEN '${{notion}}' = 'cca' AND notion <> 'cca' THEN 'not known to be CCA' END,
            CASE WHEN '${{timing}}' = 'claimed' AND claims_constant_time IS NOT TRUE
                THEN 'no claim of constant time' END,
            CASE WHEN '${{standing}}' = 'standardised' AND standing <> 'standardised'
                THEN 'not standardised' END
        ) AS reasons
        FROM figures
    ), eligible AS (
        SELECT DISTINCT ON (scheme) * FROM judged WHERE reasons = ''
        ORDER BY scheme, preference
    ), ranked AS (
        SELECT *, NOT EXISTS (
            SELECT FROM eligible AS rival
            WHERE rival.bytes <= own.bytes AND rival.time <= own.time
                AND (rival.bytes < own.bytes OR rival.time < own.time)
        ) AS pareto
        FROM eligible AS own
    )
"""

_FRONT, _OTHERS = (
    f"""{_JUDGED}
    SELECT bytes AS "Bytes", time AS "{title}", {IMPLEMENTATION} || {NOTE} AS "Implementation"
    FROM ranked WHERE {test} AND bytes > 0 AND time > 0 ORDER BY bytes, scheme
    """
    for title, test in [("Time, Pareto front", "pareto"), ("Time, others", "NOT pareto")]
)

_ELIGIBLE = f"""{_JUDGED}
    SELECT {IMPLEMENTATION} AS "Implementation", pareto AS "Pareto front",
        time AS exchange, {INTERVAL}, bytes AS "Bytes", stack_bytes AS "Stack bytes",
        {rounded_down("bits")} AS "Computed quantum bits",
        computed_security_kind AS "Kind of security figure",
        {rounded_up("computed_log2_failure")} AS "Computed log2 failure",
        computed_failure_kind AS "Kind of failure figure", notion AS "Notion",
        standing AS "Standing", compiler AS "Compiler", cflags AS "Flags", note AS "Note"
    FROM ranked ORDER BY time, scheme
"""

_EXCLUDED = f"""{_JUDGED}
    SELECT {IMPLEMENTATION} AS "Implementation", reasons AS "Reasons",
        compiler AS "Compiler", cflags AS "Flags"
    FROM judged WHERE best AND reasons <> '' ORDER BY 1
"""


def dashboard() -> Dashboard:
    return dashboard_of(
        "procurement",
        "Procurement",
        [
            *variables.source(),
            variables.choice(
                "bits", "Least computed quantum bits", ["100", "128", "160", "192", "230", "any"]
            ),
            variables.choice(
                "failure", "Highest computed log2 failure", ["-30", "-64", "-128", "any"]
            ),
            variables.choice("notion", "Notion", ["any", "cca"]),
            variables.choice("timing", "Constant time", ["any", "claimed"]),
            variables.choice("standing", "Standing", ["any", "standardised"]),
        ],
        [
            warnings(LATEST),
            points(
                "Time of an exchange, in ${unit}, against its bytes",
                "Each eligible scheme's fastest eligible back end. Bytes are the public key and the"
                " ciphertext. The front goes by the centres, whatever the intervals.",
                [_FRONT, _OTHERS],
            ),
            listing(
                "Eligible: times in ${unit}",
                "Security is the core-SVP cost of the primal attack."
                " `harness recommend` also models the link, and ties what cannot be told apart.",
                _ELIGIBLE,
            ),
            listing("Not eligible", "An unknown figure meets no requirement.", _EXCLUDED),
        ],
    )

"""Failure campaigns. Columns are named as in the records of `harness failures`."""

from harness.model.campaign import Campaign
from harness.store.campaigns import CAMPAIGNS
from harness.store.postgres.topic import Tables, Topic, picked

_VERSION_1 = """
CREATE TABLE campaigns (
    document bigint PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    machine text NOT NULL,
    campaign text NOT NULL,
    started timestamptz NOT NULL CHECK (isfinite(started)),
    scheme text NOT NULL,
    family text NOT NULL,
    backend text NOT NULL,
    method text NOT NULL,
    trials bigint NOT NULL,
    failed_exchanges bigint NOT NULL,
    effective_samples float8,
    log2_estimate float8,
    log2_low float8,
    log2_high float8,
    log2_predicted float8,
    predicted_kind text,
    verdict text
);
"""


def _tables(campaign: Campaign) -> Tables:
    found, prediction = campaign.findings, campaign.prediction
    row = {
        "campaign": campaign.id,
        "scheme": campaign.scheme.id,
        "family": campaign.scheme.family,
        "log2_predicted": prediction and prediction.log2_failure,
        "predicted_kind": prediction and prediction.kind,
        **picked(campaign, "machine", "started", "backend", "method"),
        **picked(found, "trials", "failed_exchanges", "effective_samples", "verdict"),
        **picked(found.failure_rate, "log2_estimate", "log2_low", "log2_high"),
    }
    return {"campaigns": [row]}


TOPIC = Topic("campaigns", (_VERSION_1,), CAMPAIGNS, _tables)

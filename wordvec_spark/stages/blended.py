"""`blended`: the default thesaurus's profiles, for the same words as `features`.

They keep the weak and rare features that Lin98 drops, and to a word's dependencies they add the
words that stand next to it.
"""

from typing import Any

import numpy as np

from wordvec_spark.arrays import Flags, Floats
from wordvec_spark.config import Config
from wordvec_spark.stages import instances
from wordvec_spark.stages.profiles import (
    Evidence,
    lin_information,
    mutual_information,
    write_profiles,
)
from wordvec_spark.stages.stage import Job, Result, Stage

_WINDOW_WEIGHT = 0.5
_FLOOR = 0.01
_FREQUENCY_POWER = 0.1
_BITS_POWER = 0.7  # The highest values come from single meetings of rare words.
_MIN_FEATURE_COUNT = 3
# A word beside a very common one is weak evidence, and costly: thousands of words share it.
_MIN_WINDOW_BITS = 2


def run(job: Job) -> Result:
    window = job.config.features.window
    counted = instances.count_instances(job, window)
    first_window_relation = len(counted.relations) - 2 * window
    window_bits = np.clip(job.config.features.min_weight - 1e-9, 0, _MIN_WINDOW_BITS)

    def weigh(evidence: Evidence) -> tuple[Floats, Flags]:
        # Where a relation has one context, Lin's measure is 0 for it and would leave words bare.
        bits = np.maximum(lin_information(evidence), _FLOOR * mutual_information(evidence))
        by_window = evidence.relation_ids >= first_window_relation
        weights = np.maximum(bits, 0) ** _BITS_POWER * evidence.pair**_FREQUENCY_POWER
        weights[by_window] *= _WINDOW_WEIGHT
        return weights, bits > np.where(by_window, window_bits, 0)

    min_feature_count = min(job.config.features.min_feature_count, _MIN_FEATURE_COUNT)
    return write_profiles(job, counted, weigh, min_feature_count, job.table("profiles"))


def settings(config: Config) -> dict[str, Any]:
    return config.features.pick("window") | instances.settings(config)


STAGE = Stage("blended", run, lambda config: [*instances.needs(config), "profiles"], settings)

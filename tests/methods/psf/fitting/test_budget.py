import logging
import math

import msgspec
import pytest

from streamsig.errors import StreamsigError
from streamsig.methods.psf.fitting.budget import choose_features, spare_memory
from streamsig.methods.psf.fitting.settings import Settings
from streamsig.training.config import BUILT_IN, load_config

SPATIAL_ONLY = {"coordinates": False, "joint_paths": {"level": 0}, "evolution": {"level": 0}}


def settings(**changes):
    return msgspec.convert(changes, Settings)


@pytest.mark.parametrize(
    ("size", "counts"), [(2, [2100, 6300, 14700, 31500]), (3, [9100, 27300, 63700, 136500, 282100, 573300])]
)
def test_spatial_features_count_as_in_the_papers_tables(size, counts):
    for level, count in enumerate(counts, start=1):
        chosen = settings(subposes=[{"size": size, "level": level}], **SPATIAL_ONLY)
        assert choose_features(chosen, 15, 2).size == count


def test_the_raw_path_counts_as_in_the_paper():
    assert (
        choose_features(settings(subposes=[], joint_paths={"level": 0}, raw_level=4), 15, 2).size == 838_230
    )


def test_the_shipped_config_is_the_defaults_and_has_every_term_for_jhmdb():
    assert load_config("psf").psf == Settings()
    spatial = 105 * 6 + 455 * 14
    assert choose_features(Settings(), 15, 2).size == 10 * (30 + spatial) + 11 * (15 * 363 + spatial * 12)


@pytest.mark.parametrize("points", [20, 25, 30, 33, 50])
def test_larger_bodies_keep_a_sample_of_triples_and_say_so(points, caplog):
    with caplog.at_level(logging.INFO, "streamsig"):
        features = choose_features(Settings(), points, 3)
    triples = features.subposes[1].groups.tolist()
    assert 1_490_000 < features.size <= 1_500_000
    assert len({tuple(sorted(set(triple))) for triple in triples}) == len(triples)
    assert f"{len(triples)} of the {math.comb(points, 3):,} groups of 3 joints" in caplog.text
    assert choose_features(Settings(), points, 3).subposes[1].groups.tolist() == triples


def test_groups_of_any_size_are_drawn_without_listing_them_all():
    chosen = settings(subposes=[{"size": 20, "level": 1}], max_terms=3000, **SPATIAL_ONLY)
    assert choose_features(chosen, 60, 3).subposes[0].groups.shape == (100, 20)


@pytest.mark.parametrize(
    ("changes", "advice"),
    [
        ({"max_terms": 10**8}, r"23,676,540 terms.*lower `max_terms` or the `level` \(3\) of the subposes"),
        ({"joint_paths": {"level": 12}}, "lower `joint_paths.level`"),
        ({"joint_paths": {"level": 12}, "max_terms": 10**15}, "GB.*`joint_paths.level`"),
        ({"evolution": {"level": 9}}, "lower `evolution.level`"),
        ({"raw_level": 16}, "lower `raw_level`"),
        ({"subposes": [{"size": 3, "level": 16}]}, r"lower the `level` \(16\) of the subposes of size 3"),
        ({"network": {"hidden": 4096}}, "lower `network.hidden`"),
        ({"memory_gb": 1}, "`memory_gb` allows 1,"),
        ({"subposes": [], **SPATIAL_ONLY}, "selects no features"),
    ],
)
def test_what_cannot_fit_is_refused_with_the_setting_to_lower(changes, advice):
    with pytest.raises(StreamsigError, match=advice):
        spare_memory(settings(**changes), 30, 3, classes=8)


@pytest.mark.parametrize(
    ("table", "advice"),
    [
        ({"joint_paths": {"levle": 3}}, "Did you mean 'level'"),
        ({"subposes": [{"size": 2, "level": 2, "temporl": False}]}, "Did you mean 'temporal'"),
        ({"joint_paths": {"depth": 8}}, "`stream.window` of 128"),
        ({"network": {"drop_connect": 1}}, "drop_connect"),
    ],
)
def test_a_mistake_in_the_table_is_explained(table, advice):
    with pytest.raises(StreamsigError, match=advice):
        load_config({"method": "psf", "psf": table})


def test_the_ntu_config_keeps_every_pair_of_two_people():
    config = load_config(BUILT_IN / "psf-ntu.toml")
    assert len(choose_features(config.psf, 50, 3).subposes[0].groups) == math.comb(50, 2)

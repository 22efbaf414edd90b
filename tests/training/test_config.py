import pytest

from streamsig import StreamsigError
from streamsig.training.config import BUILT_IN, Config, load_config


@pytest.mark.parametrize("name", ["default", "psf", "glds"])
def test_built_in_configs_load_by_name_and_as_files(name):
    assert load_config(name) == load_config(BUILT_IN / f"{name}.toml")


def test_the_default_config_spells_out_the_defaults():
    assert load_config("default") == Config()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[body]\nmiror = 'never'", "Did you mean 'mirror'"),
        ("people = 2", r"belongs under \[body\]"),
        ("[body]\nmirror = 'sometimes'", "'always'"),
        ("[fused]\nlevel = 99", "fused.level"),
        ("[fused]\nfamilies = ['motifs']", "needs another one"),
        ("[body\n", "line 1"),
    ],
)
def test_a_mistake_is_named_with_its_remedy(tmp_path, text, message):
    (path := tmp_path / "mine.toml").write_text(text)
    with pytest.raises(StreamsigError, match=rf"mine\.toml.*{message}"):
        load_config(path)

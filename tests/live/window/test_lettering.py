import numpy as np
import pytest

from streamsig.live.window import lettering as module
from streamsig.live.window.lettering import lettering


@pytest.mark.parametrize(
    ("one", "other"),
    [("grüßen", "gräßen"), ("挥手", "鼓掌"), ("да", "ню"), ("<b>x</b>", "x"), ("\U00020021", "\U00020022")],
)
def test_different_labels_look_different_in_any_script(one, other):
    assert lettering(one, 20).any()
    assert not np.array_equal(lettering(one, 20), lettering(other, 20))


def test_a_script_that_a_system_font_has_is_drawn_as_its_letters():
    if module.font_for("挥手", False) is None:
        pytest.skip("no Chinese font is installed")
    assert lettering("挥手", 20).shape[1] == pytest.approx(40, abs=3)


def test_a_letter_that_no_font_has_is_spelt_out_and_reported(monkeypatch, caplog):
    monkeypatch.setattr(module, "_system_fonts", list)
    np.testing.assert_array_equal(lettering("a\U00012001", 20), lettering("a[12001]", 20))
    assert "Install one" in caplog.text


def test_long_text_is_made_to_fit():
    assert lettering("wave " * 10_000, 20, width=100).shape[1] <= 101

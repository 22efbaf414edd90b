import os
import stat

import pytest
from zmq.auth import create_certificates, load_certificate

from streamsig.capture.network.keys import Keys, generate
from streamsig.errors import StreamsigError
from tests.commands import run

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs permission bits")


@posix_only
def test_keygen_writes_certificates_whose_secret_only_the_owner_can_read(tmp_path):
    earlier = os.umask(0)
    try:
        outcome = run("keygen", tmp_path / "keys" / "lab.1")
    finally:
        os.umask(earlier)
    public, secret = tmp_path / "keys/lab.1.key", tmp_path / "keys/lab.1.key_secret"
    assert stat.S_IMODE(secret.stat().st_mode) == 0o600
    assert load_certificate(public) == (load_certificate(secret)[0], None)
    assert str(public) in outcome.out
    assert load_certificate(secret)[1].decode() not in outcome.out


def test_keygen_never_overwrites(tmp_path):
    _, secret = generate(tmp_path / "lab")
    before, outcome = secret.read_text(), run("keygen", tmp_path / "lab")
    assert (outcome.status, secret.read_text()) == (2, before)
    assert "exists" in outcome.err


def test_a_folder_allows_all_its_public_keys(tmp_path):
    publics = {load_certificate(generate(tmp_path / name)[0])[0] for name in "ab"}
    keys = Keys.read(tmp_path / "a.key_secret", tmp_path)
    assert keys.allowed == publics
    assert keys.secret.decode() not in repr(keys)


@posix_only
def test_a_secret_that_others_can_read_is_reported(tmp_path, caplog):
    public, secret = create_certificates(tmp_path, "loose")
    os.chmod(secret, 0o644)  # noqa: PTH101
    Keys.read(secret, public)
    assert "chmod 600" in caplog.text


@pytest.mark.parametrize(
    ("key", "allow", "words"),
    [
        ("a.key_secret", [], "A key alone"),
        (None, ["a.key"], "your own key"),
        ("a.key", ["a.key"], "is a public key"),
        ("a.key_secret", ["empty"], "holds no .key file"),
        ("a.key_secret", ["absent.key"], "Cannot read the key"),
        ("a.key_secret", ["short.txt"], "not a key file"),
        ("a.key_secret", ["odd.txt"], "not a key file"),
    ],
)
def test_a_mistake_with_keys_never_falls_back_to_no_keys(tmp_path, key, allow, words):
    generate(tmp_path / "a")
    (tmp_path / "empty").mkdir()
    (tmp_path / "short.txt").write_text('public-key = "abc"')
    (tmp_path / "odd.txt").write_text(f'public-key = "{"~" * 40}"')
    with pytest.raises(StreamsigError, match=words):
        Keys.read(key and tmp_path / key, [tmp_path / name for name in allow])

"""CURVE keys, in ZeroMQ's certificate files: NAME.key is public and NAME.key_secret is not."""

import logging
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import zmq
from zmq.utils import z85

from streamsig.errors import StreamsigError

log = logging.getLogger("streamsig")
FileName = str | os.PathLike[str]
KEY_LENGTH = 40
MAX_FILE_BYTES = 1 << 16


@dataclass(frozen=True, repr=False)
class Keys:
    """What a program knows about who may talk to it. Keys are in Z85 text."""

    public: bytes | None = None
    secret: bytes | None = None
    allowed: frozenset[bytes] = frozenset()
    """Who may connect to the sockets that it binds. With none, those are not encrypted."""
    server: bytes | None = None
    """Who must answer where it connects. With none, those sockets are not encrypted."""
    insecure: bool = False
    """Whether it may bind beyond loopback without `allowed`."""

    @classmethod
    def read(
        cls,
        key: FileName | None = None,
        allow: FileName | Iterable[FileName] = (),
        server_key: FileName | None = None,
        insecure: bool = False,
    ) -> Self:
        """From our secret key's file, files or folders of allowed keys, and the server's key file."""
        places = [Path(name) for name in ([allow] if isinstance(allow, str | os.PathLike) else allow)]
        if key is None:
            if places or server_key is not None:
                raise StreamsigError("Give your own key too: --key NAME.key_secret, from `streamsig keygen`.")
            return cls(insecure=insecure)
        if not places and server_key is None:
            raise StreamsigError(
                "A key alone protects nothing. Add --allow with the public keys that may connect to you, "
                "or --server-key with the public key of the program that you connect to."
            )
        public, secret = _read_secret(Path(key))
        allowed = frozenset(read_public(file) for place in places for file in _public_files(place))
        return cls(public, secret, allowed, read_public(Path(server_key)) if server_key else None, insecure)


def generate(name: Path) -> tuple[Path, Path]:
    """Write a new pair and give its public and its secret file. No one else can ever read the latter."""
    public, secret = (key.decode() for key in zmq.curve_keypair())
    paths = Path(f"{name}.key"), Path(f"{name}.key_secret")
    if taken := [path for path in paths if os.path.lexists(path)]:
        raise StreamsigError(f"{taken[0]} exists. Choose another name, or delete it first.")
    certificate = f'metadata\ncurve\n    public-key = "{public}"\n'
    try:
        paths[0].parent.mkdir(parents=True, exist_ok=True)
        _create(paths[1], 0o600, f'# Secret: give it to no one.\n{certificate}    secret-key = "{secret}"\n')
        _create(paths[0], 0o644, f"# Public: give it to the programs that you talk to.\n{certificate}")
    except OSError as error:
        raise StreamsigError(f"Cannot write {error.filename or name}: {error.strerror}.") from error
    return paths


def read_public(path: Path) -> bytes:
    return _read(path)[0]


def _create(path: Path, mode: int, text: str) -> None:
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "w", encoding="ascii") as file:
        file.write(text)


def _public_files(place: Path) -> list[Path]:
    files = sorted(place.glob("*.key")) if place.is_dir() else [place]
    if not files:
        raise StreamsigError(f"{place} holds no .key file. Copy the public keys that may connect into it.")
    return files


def _read_secret(path: Path) -> tuple[bytes, bytes]:
    _, secret = _read(path)
    if secret is None:
        raise StreamsigError(f"{path} is a public key. --key takes your own NAME.key_secret.")
    if os.name == "posix" and path.stat().st_mode & 0o077:
        log.warning("Others can read the secret key %s. Run chmod 600 on it.", path)
    return zmq.curve_public(secret), secret


def _read(path: Path) -> tuple[bytes, bytes | None]:
    from zmq.auth import load_certificate

    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise ValueError
        public, secret = load_certificate(path)
        for key in (public, secret or public):
            if len(key) != KEY_LENGTH or z85.encode(z85.decode(key)) != key:
                raise ValueError
    except OSError as error:
        raise StreamsigError(f"Cannot read the key {path}: {error.strerror}.") from error
    except Exception as error:  # the library's parsers raise whatever a damaged file leads them into
        raise StreamsigError(f"{path} is not a key file. Make one with `streamsig keygen`.") from error
    return public, secret

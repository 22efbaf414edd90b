"""Publishing predictions on ZeroMQ."""

import time

import msgspec
from msgspec.structs import replace

from streamsig.capture.network.link import Link
from streamsig.live.updates import Stats, Update

_encode = msgspec.json.Encoder().encode


def publish(link: Link, news: Update | Stats) -> None:
    """With `link` bound, a sink. Events go before the state that shows them."""
    sent = time.time()
    if isinstance(news, Stats):
        link.send(b"stats/", _encode(replace(news, sent=sent)))
        return
    for event in news.events:
        link.send(f"event/{news.stream}/".encode(), _encode(replace(event, sent=sent).message()))
    if news.state:
        link.send(f"state/{news.stream}/".encode(), _encode(replace(news.state, sent=sent)))

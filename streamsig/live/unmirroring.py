"""Showing a video file the way round that it was filmed."""

from dataclasses import replace

from streamsig.live.updates import Stats, Update


def as_filmed(news: Update | Stats) -> Update | Stats:
    """Views mirror each picture, which suits a camera. A video's is flipped beforehand, which undoes that."""
    frame = None if isinstance(news, Stats) else news.frame
    if frame is None or not frame.from_video or frame.image is None or frame.pixels is None:
        return news
    assert isinstance(news, Update)
    pixels = frame.pixels * (-1, 1) + (frame.image.shape[1], 0)
    return replace(news, frame=replace(frame, image=frame.image[:, ::-1], pixels=pixels))

"""Recognize human actions in live pose input."""

from importlib import import_module
from typing import Any

from streamsig.kernel_cache import provide_kernel_cache

provide_kernel_cache()

# Each name is imported on first use, so that a program pays only for the libraries it needs.
_HOMES = {
    "ActionClassifier": "training.estimators",
    "Event": "recognition.messages",
    "Frame": "pose.frame",
    "GldsFeatures": "training.estimators",
    "Model": "recognition.model",
    "PoseSender": "capture.sender",
    "Recognizer": "recognition.recognizer",
    "RepetitionCounter": "counting.counter",
    "Session": "live.session",
    "SignatureFeatures": "training.estimators",
    "SlidingSignature": "signature.sliding",
    "StreamsigError": "errors",
    "count": "counting.offline",
    "evaluate": "evaluation.evaluate",
    "load": "recognition.model_file",
    "load_dataset": "training.datasets",
    "open_source": "capture.sources.lookup",
    "recognize": "live.recognize",
    "subscribe": "live.subscriber",
    "subscribe_async": "live.subscriber",
    "train": "training.train",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'streamsig' has no attribute {name!r}")
    return getattr(import_module(f"streamsig.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

"""scikit-learn estimators on trimmed clips.

`X` is a sequence of clips of any lengths. A clip is (frames, joints, dims) or (frames, people, joints, dims),
on the joints of `layout`, at `fps` frames a second. NaN is missing.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from typing import Any, Self

import msgspec
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from streamsig.errors import StreamsigError
from streamsig.methods.glds.fitting import transformer as glds
from streamsig.methods.psf.fitting import transformer as psf
from streamsig.pose.frame import NONE
from streamsig.pose.layouts import get_layout
from streamsig.pose.recording import Recording
from streamsig.recognition.model import Model
from streamsig.training.config import Config, ConfigLike, load_config
from streamsig.training.preparation import prepare
from streamsig.training.task import RunOptions, Task
from streamsig.training.train import train, train_clips

COMPACT_PSF = {
    "method": "psf",
    "psf": {
        "subposes": [{"size": 2, "level": 2, "temporal": False}],
        "joint_paths": {"level": 3},
    },
}


@dataclass(repr=False, eq=False)
class _ClipEstimator(BaseEstimator):
    """The fields are scikit-learn's parameters."""

    config: ConfigLike | None = None
    layout: str | Sequence[str] | None = None
    fps: float = 30.0
    people: int | None = None
    seed: int = 0

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        tags.input_tags.allow_nan = True
        return tags

    def _config(self, default: ConfigLike) -> Config:
        config = load_config(default if self.config is None else self.config)
        return config.for_people(self.people and int(self.people), 1)

    def _recordings(self, clips: Any) -> list[Recording]:
        if self.layout is None:
            raise StreamsigError(
                f"Name the joints: {type(self).__name__}(layout='kinect20'), or a list of names."
            )
        if not self.fps > 0:
            raise StreamsigError(f"`fps` is the number of frames a second, not {self.fps}.")
        layout, recordings = get_layout(self.layout), []
        for index, clip in enumerate(clips):
            try:
                points = np.asarray(clip, np.float32)
            except (TypeError, ValueError) as error:
                raise StreamsigError(f"Clip {index} is not an array of numbers: {error}") from error
            if points.ndim not in (3, 4) or points.shape[-2:] not in ((len(layout), 2), (len(layout), 3)):
                raise StreamsigError(
                    f"Clip {index} has the shape {points.shape}. With the layout {layout.name}, X is a list "
                    f"of clips of shape (frames, {len(layout)}, 2 or 3), or (frames, people, ...)."
                )
            if not points.size:
                raise StreamsigError(f"Clip {index} is empty. Leave it out.")
            points = points[:, None] if points.ndim == 3 else points
            recordings.append(Recording(f"Clip {index}", layout, np.arange(len(points)) / self.fps, points))
        if not recordings:
            raise StreamsigError("X holds no clips.")
        return recordings


@dataclass(repr=False, eq=False)
class ActionClassifier(ClassifierMixin, _ClipEstimator):
    """Labels trimmed clips with the method of a config.

    With `live=True` it trains the stream read-out too, and `model_` is a model for a `Recognizer`.
    """

    config: ConfigLike | None = "default"
    live: bool = False

    def fit(self, X: Any, y: Any, subjects: Any = None) -> Self:
        """`subjects` names who performed each clip, so that inner validation keeps people apart."""
        clips, y = self._recordings(X), column_or_1d(y, warn=True)
        check_consistent_length(clips, y, subjects)
        check_classification_targets(y)
        self.classes_, targets = np.unique(y, return_inverse=True)
        people = [None] * len(clips) if subjects is None else list(map(str, subjects))

        def takes(live: bool) -> list[Recording]:
            names, rows = self._label_names(live), zip(clips, targets, people, strict=True)
            return [replace(clip, label=names[target], subject=subject) for clip, target, subject in rows]

        config = self._config("default")
        whole = partial(train, takes(live=True), config, self.seed)
        self.model_ = whole() if self.live else train_clips(takes(live=False), config, RunOptions(self.seed))
        self._train_whole = None if self.live else whole
        self._columns = [self._label_names(self.live).index(label) for label in self.model_.labels]
        return self

    def save(self, path: str | PathLike[str]) -> None:
        """Write a model file for `streamsig.load` and the commands, in which `none` is the background.

        Unless it was fitted with `live=True`, this trains the stream read-out first.
        """
        check_is_fitted(self)
        model = self._train_whole() if self._train_whole else self.model_
        if not isinstance(model, Model):
            raise StreamsigError(
                "A pickled classifier keeps no clips to finish its model with. Fit it with live=True."
            )
        model.save(path)

    def __getstate__(self) -> dict[str, Any]:
        """Without the training clips."""
        return super().__getstate__() | {"_train_whole": None}

    def predict_proba(self, X: Any) -> np.ndarray:
        """(clips, classes), in the order of `classes_`."""
        check_is_fitted(self)
        clips = self._recordings(X)
        probabilities = np.zeros((len(clips), len(self.classes_)))
        probabilities[:, self._columns] = self.model_.probabilities(clips)
        return probabilities

    def predict(self, X: Any) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _label_names(self, live: bool) -> list[str]:
        """A stream's `none` is its background. Among clips alone it is a class like any other."""
        names = [str(label) for label in self.classes_]
        if live:
            return [name or NONE for name in names]
        return [repr(name) if name in ("", NONE) else name for name in names]


class _ClipTransformer(TransformerMixin, _ClipEstimator):
    def _learn_body(self, X: Any, config: Config) -> Task:
        task = prepare(
            [replace(clip, label="clip") for clip in self._recordings(X)], config, RunOptions(self.seed)
        )
        self.config_, self.body_ = config, task.body
        return task

    def _adapted(self, X: Any) -> list[Recording]:
        check_is_fitted(self)
        return [self.body_.adapt(clip) for clip in self._recordings(X)]


@dataclass(repr=False, eq=False)
class SignatureFeatures(_ClipTransformer):
    """The path signature features that a config's [psf] table selects: by default, a compact set of them.

    `level` overrides the signature level of each joint's path through time.
    """

    level: int | None = None

    def fit(self, X: Any, y: Any = None) -> Self:
        config = self._config(COMPACT_PSF)
        if self.level is not None:
            paths = msgspec.to_builtins(config.psf.joint_paths) | {"level": int(self.level)}
            config = config.changed(psf={"joint_paths": paths})
        task = self._learn_body(X, config)
        self.normalisation_ = psf.learn_normalisation(task.body, task.clips, config.psf.clip)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """(clips, terms). The terms differ widely in size, so scale them next."""
        clips = self._adapted(X)
        return psf.clip_features(self.body_, clips, self.config_, self.normalisation_, self.seed)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Each is `kind joints when word`, such as `T-J-PSF left_wrist 0.5-1 xt`."""
        check_is_fitted(self)
        return np.array(psf.feature_names(self.body_, self.config_, self.normalisation_, self.seed), object)


@dataclass(repr=False, eq=False)
class GldsFeatures(_ClipTransformer):
    """A clip's tensor LDS, as its Grassmann kernel with those of the training clips.

    A config's [glds] table selects the system; `order` overrides the dimension of its subspace.
    """

    order: int | None = None

    def fit(self, X: Any, y: Any = None) -> Self:
        config = self._config("glds-single")
        if self.order is not None:
            config = config.changed(glds={"order": int(self.order)})
        task = self._learn_body(X, config)
        self.references_ = glds.learn_references(task.body, task.clips, config)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """(clips, references), from 0 to 1."""
        clips = self._adapted(X)
        return glds.clip_features(self.body_, clips, self.config_, self.references_)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Each names one of the config's systems and a training clip's subspace: `system0 reference7`."""
        check_is_fitted(self)
        names = [
            f"system{i} reference{j}" for i, bases in enumerate(self.references_) for j in range(len(bases))
        ]
        return np.array(names, object)

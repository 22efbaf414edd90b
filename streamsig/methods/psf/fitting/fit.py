"""Training the psf method. Whatever would stop it is found out before any work starts."""

from importlib.util import find_spec

from streamsig.errors import StreamsigError
from streamsig.methods.psf.fitting.budget import spare_memory
from streamsig.signature.backends import get_backend
from streamsig.training.targets import Episode
from streamsig.training.task import ClipFit, StreamFit, Task


def fit_clips(task: Task) -> ClipFit:
    settings, body = task.config.psf, task.body
    spare_memory(settings, body.points, body.dims + settings.clip.confidence, len(task.labels))
    get_backend(task.run.backend)
    if find_spec("torch") is None:
        raise StreamsigError(
            "The psf method trains with PyTorch: in the checkout, run pip install '.[torch]'. Its models run "
            "without it."
        )
    from streamsig.methods.psf.fitting.clips import fit_readout
    from streamsig.methods.psf.fitting.network import get_device

    get_device(task.run.device)
    mirror = task.config.body.mirror != "never"
    return ClipFit(fit_readout(task, mirror), mirror)


def fit_stream(task: Task, episodes: list[Episode]) -> StreamFit:
    from streamsig.methods.psf.fitting.streams import fit_readout

    return fit_readout(task, episodes)

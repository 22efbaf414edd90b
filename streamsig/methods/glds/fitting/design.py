"""From a config and a body to the systems that a model spells out."""

import math
from collections.abc import Sequence

from streamsig.errors import StreamsigError
from streamsig.glds.subspace import Dynamics
from streamsig.methods.glds.clip import ClipSystem
from streamsig.methods.glds.descriptor import Descriptor, Representation, frame_shape
from streamsig.methods.glds.fitting.settings import ExtraSystem, Settings
from streamsig.pose.body import Body

MAX_BYTES = 3 << 30


def clip_systems(settings: Settings, body: Body) -> tuple[ClipSystem, ...]:
    views = settings.views if settings.representation == "4RB" else 1
    shape = frame_shape(settings.representation, body, views, settings.delay)
    if not all(shape):
        raise StreamsigError(f"This body has too few bones for {settings.representation}. Choose 3JP.")
    ranks = () if settings.decomposition == "svd" else settings.ranks or shape
    return tuple(
        ClipSystem(
            Descriptor(
                settings.representation,
                settings.steps,
                Dynamics(system.order, settings.blocks, ranks, centred=system.origin == "mean"),
                from_rest=system.origin == "rest",
                views=views,
                delay=settings.delay,
                bone_axis=0,
            ),
            settings.stability,
            system.span,
        )
        for system in (ExtraSystem(settings.order, settings.origin), *settings.extra)
    )


def stream_descriptors(settings: Settings) -> list[Descriptor]:
    """A stream is one camera, so 4RB becomes 3RB."""
    stream = settings.stream
    representation: Representation = "3RB" if settings.representation == "4RB" else settings.representation
    ranks = settings.ranks[:2] if len(settings.ranks) > 1 else ()
    dynamics = Dynamics(stream.order, stream.blocks, ranks, centred=stream.origin == "mean")
    from_rest = stream.origin == "rest"
    return [Descriptor(representation, steps, dynamics, from_rest, bone_axis=0) for steps in stream.windows]


def check_memory(descriptors: Sequence[Descriptor], body: Body, examples: int, table: str) -> None:
    need = 4 * examples * sum(math.prod(descriptor.basis_shape(body)) for descriptor in descriptors)
    if need > MAX_BYTES:
        raise StreamsigError(
            f"The subspaces of {examples:,} examples would take {need / 2**30:,.1f} GiB, and the limit is "
            f"{MAX_BYTES >> 30}. Under [{table}], lower `atoms`, `order` or `blocks`; or choose a smaller "
            "`representation` under [glds]."
        )

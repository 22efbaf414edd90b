"""What `count` and `live --count` refuse when there is no model."""

import click
from click.core import ParameterSource

from streamsig.errors import StreamsigError


def refuse_sensitivity() -> None:
    if click.get_current_context().get_parameter_source("sensitivity") is ParameterSource.COMMANDLINE:
        raise StreamsigError("--sensitivity has no effect on counting without --model. Leave it out.")

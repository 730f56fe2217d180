"""The options that ``answer`` and ``judge`` share: which items, and which model."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

import click

from temprel.errors import TempRelError

if TYPE_CHECKING:
    from temprel.eval.readers.backend import Backend

_OPTIONS = (
    click.argument("data", default="temprel-data"),
    click.option("--model", metavar="NAME", help="ORG/NAME or a folder (default: SmolVLM2-256M); or a served model."),
    click.option("--endpoint", metavar="URL", help="An OpenAI-compatible server. Without it the model runs here."),
    click.option("--api-key-env", metavar="NAME", help="The variable with the key. For OpenAI: OPENAI_API_KEY."),
    click.option("--timeout", "timeout_s", default=120.0, metavar="SECONDS", help="For one request. Default: 120."),
    click.option("--retries", default=4, metavar="N", help="After a time-out, 429 or empty reply. Default: 4."),
    click.option("--concurrency", default=4, metavar="N", help="The most requests in flight. Default: 4."),
    click.option("--max-side", default=768, metavar="PIXELS", help="Shrink larger frames. Default: 768."),
    click.option("--tier", help="videos (the default) or measured."),
    click.option("--split", help="test (the default) or validation."),
    click.option("--regime", "regimes", multiple=True, help="Read only this regime."),
    click.option("--limit", type=int, metavar="N", help="At most this many items, shared evenly among the regimes."),
    click.option("--scorer", metavar="NAME", help="The model that measures relevance."),
)


def reader_options(function: Callable[..., None]) -> Callable[..., None]:
    """Add the shared options."""
    for option in reversed(_OPTIONS):
        function = option(function)
    return function


@dataclass(frozen=True)
class ReaderOptions:
    """The shared options that are no arguments of ``answer`` or ``judge``."""

    model: str | None
    endpoint: str | None
    api_key_env: str | None
    timeout_s: float
    retries: int
    concurrency: int

    @classmethod
    def take(cls, options: dict[str, Any]) -> "ReaderOptions":
        """Remove this class's fields from a command's options."""
        return cls(**{field.name: options.pop(field.name) for field in fields(cls)})

    def backend(self) -> "Backend | str":
        """The served model, or the name of the local one."""
        from temprel.eval.readers.endpoint import Endpoint
        from temprel.eval.readers.local import DEFAULT_MODEL

        if self.endpoint is None:
            return self.model or DEFAULT_MODEL
        if not self.model:
            raise TempRelError("--endpoint needs --model. Give the model's name on that server.")
        return Endpoint(
            self.endpoint,
            self.model,
            api_key_env=self.api_key_env,
            timeout_s=self.timeout_s,
            retries=self.retries,
            concurrency=self.concurrency,
        )

"""The JSON Schemas of the item, the predictions and the manifest."""

import json
import textwrap
from functools import cache
from importlib.resources import files

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from temprel.errors import TempRelError

SCHEMA_NAMES = ("item", "predictions", "manifest")


def schema_text(name: str) -> str:
    """One of ``SCHEMA_NAMES``, as it is copied into each dataset."""
    return (files("temprel.splits") / "schemas" / f"{name}.schema.json").read_text(encoding="utf-8")


@cache
def _validator(name: str) -> Draft202012Validator:
    return Draft202012Validator(json.loads(schema_text(name)))


def check_schema(name: str, value: object) -> None:
    """Refuse a value that breaks the package's own copy of a schema; a dataset's copy is never trusted."""
    if error := best_match(_validator(name).iter_errors(value)):
        raise TempRelError(f"{error.json_path} breaks the {name} schema: {textwrap.shorten(error.message, 160)}.")

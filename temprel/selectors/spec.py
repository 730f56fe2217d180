"""The SPEC syntax: ``name``, ``module:function`` or ``file.py:function``, then ``:key=value,key=value``.

Values separated by ``/`` are alternatives to sweep over. Quotes keep a ``/`` or ``,`` inside one value.
``Name=`` in front names the row.
"""

import itertools
import math
import re
from dataclasses import dataclass, replace
from pathlib import Path

from temprel.errors import TempRelError
from temprel.limits import check_limit

MAX_SWEEP = 1000

_TARGET = re.compile(r"(?P<target>[^=]+\.py:\w+|[\w.-]+(?::[\w.]+)?|.+\.py:\w+)(?::(?P<settings>.*))?")
_NAMED = re.compile(r"(?P<name>[^=:]+)=(?P<spec>.+)")
# The folders of an absolute path: in front of a text, and inside quotes.
_LEADING_FOLDERS = re.compile(r"^(?:~\w*|[A-Za-z]:)?(?=[/\\]).*[/\\](?=.)")
_QUOTED_FOLDERS = re.compile(r"""(?<=['"=])(?:~\w*|[A-Za-z]:)?(?=[/\\])[^'"]*[/\\](?=[^'"])""")
_VALUE = r"""'[^']*'|"[^"]*"|[^\s/,'"=]+"""
_SETTING = re.compile(rf"\s*(\w+)\s*=\s*((?:{_VALUE})(?:\s*/\s*(?:{_VALUE}))*)\s*(?:,|$)")


@dataclass(frozen=True)
class Spec:
    """One selector with one value for each parameter that was set."""

    text: str
    target: str
    settings: dict[str, str]


def parse_specs(text: str) -> list[Spec]:
    """Parse a SPEC into one ``Spec`` for each combination of its alternatives."""
    # A folder may be called lr=0.1.
    if (named := _NAMED.fullmatch(text.strip())) and not Path(text.partition(":")[0]).is_file():
        return named_specs(named["name"].strip(), named["spec"])
    match = _TARGET.fullmatch(text.strip())
    if match is None:
        raise TempRelError(
            "not a SPEC.\nWrite name, name:key=value,key=value, module:function or file.py:function, one per selector."
        )
    target, options = match["target"], _alternatives(match["settings"] or "")
    count = math.prod(len(values) for values in options.values())
    check_limit("the number of settings in the sweep", count, MAX_SWEEP, "Sweep fewer values.")
    specs = []
    for values in itertools.product(*options.values()):
        chosen = dict(zip(options, values, strict=True))
        label = text if count == 1 else f"{target}:{','.join(f'{key}={value}' for key, value in chosen.items())}"
        specs.append(Spec(label, target, {key: _unquoted(value) for key, value in chosen.items()}))
    return specs


def named_specs(name: str, text: str) -> list[Spec]:
    """The settings of a SPEC under another name. Those of a sweep keep the values that tell them apart."""
    specs = parse_specs(text)
    swept = [key for key in specs[0].settings if len({spec.settings[key] for spec in specs}) > 1]
    suffixes = [",".join(f"{key}={spec.settings[key]}" for key in swept) for spec in specs]
    return [replace(spec, text=f"{name}:{end}" if end else name) for spec, end in zip(specs, suffixes, strict=True)]


def without_local_paths(text: str) -> str:
    """A SPEC or a value with each absolute path cut down to its last part, since results are shared."""
    head, mark, rest = text.partition(".py:")
    return _QUOTED_FOLDERS.sub("", _LEADING_FOLDERS.sub("", head) + mark + rest)


def _alternatives(settings: str) -> dict[str, list[str]]:
    options: dict[str, list[str]] = {}
    while settings:
        match = _SETTING.match(settings)
        if match is None:
            raise TempRelError(
                f"cannot read {settings!r} as key=value.\n"
                "Separate parameters with commas and values to sweep with slashes, as in ears:alpha=2,gap_s=0.5/1/2."
            )
        if match[1] in options:
            raise TempRelError(f"{match[1]} is set twice. To sweep it, separate its values with slashes.")
        options[match[1]] = list(dict.fromkeys(re.findall(_VALUE, match[2])))
        settings = settings[match.end() :]
    return options


def _unquoted(value: str) -> str:
    return value[1:-1] if value[0] in "'\"" else value

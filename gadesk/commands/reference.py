"""The problems, operators and their parameters in words, taken from the specs."""

import json
import re
from collections.abc import Iterator, Sequence
from textwrap import fill, indent

from gadesk.core.errors import unknown
from gadesk.core.spec import Component, Parameter, Spec, plain_name
from gadesk.core.text import listed
from gadesk.engine.catalogue import STAGES, operators, plugin_warnings, problems
from gadesk.engine.own_code import OWN_OPERATORS
from gadesk.engine.recipe import Algorithm
from gadesk.engine.stopping import Stop
from gadesk.experiments.design import Design

SECTIONS: dict[str, type[Spec]] = {"algorithm": Algorithm, "stop": Stop, "experiment": Design}


def families() -> dict[str, Sequence[type[Component]]]:
    """The components, by the dotted path at which a recipe names them."""
    own = {stage: [OWN_OPERATORS[stage]] if stage in OWN_OPERATORS else [] for stage in STAGES}
    return {
        "problem": problems(),
        **{f"algorithm.{stage}": operators(stage) + own[stage] for stage in STAGES},
    }


def overview() -> str:
    lines = []
    for path, components in families().items():
        stage = Algorithm.parameters().get(path.removeprefix("algorithm."))
        lines += [f"{path}.kind", _wrap(stage.help if stage else "What is to be solved.", 2)]
        for item in components:
            names = _encodings(item)
            suited = f"for {listed(names)} genomes" if names else ""
            lines.append(f"    {item.kind:<23}{item.title:<31}{suited}".rstrip())
        lines.append("")
    lines += [f"{warning}.\n" for warning in plugin_warnings()]
    return "\n".join(
        [
            *lines,
            "`gadesk list NAME` explains the settings of any of these, or of algorithm, stop or experiment.",
        ]
    )


def _encodings(component: type[Component]) -> list[str]:
    return [encoding.name for encoding in getattr(component, "encodings", ()) if hasattr(encoding, "name")]


def _suited(component: type[Component]) -> str:
    names = _encodings(component)
    return f" ({', '.join(names)})" if names else ""


def explain(name: str) -> str:
    entries: list[tuple[str, str, type[Spec]]] = [(path, path, spec) for path, spec in SECTIONS.items()]
    entries += [(item.kind, path, item) for path, family in families().items() for item in family]
    texts = [
        "\n".join(_explain(kind, path, spec)) for kind, path, spec in entries if kind == plain_name(name)
    ]
    if not texts:
        raise unknown("problem or operator", name, dict.fromkeys(kind for kind, _, _ in entries), "")
    return "\n\n".join(texts)


def _explain(kind: str, path: str, spec: type[Spec]) -> Iterator[str]:
    yield kind if kind == path else f"{path}.kind = {kind}"
    yield from (_wrap(paragraph, 2) for paragraph in spec.summary().split("\n\n"))
    for parameter in spec.parameters().values():
        yield f"\n  {path}.{parameter.name}  ({values(parameter)})"
        yield _wrap(parameter.help, 6)


def values(parameter: Parameter) -> str:
    """A parameter's legal values and its default."""
    nouns = {
        int: "whole number",
        float: "number",
        bool: "true or false",
        str: "text",
        tuple: "list",
        dict: "table",
    }
    noun = "an operator" if issubclass(parameter.type, Spec) else parameter.type.__name__.lower()
    legal = ", ".join(parameter.choices) or f"{nouns.get(parameter.type, noun)} {parameter.range}".strip()
    return (
        legal
        if parameter.default is None
        else f"{legal}; default {json.dumps(parameter.default, default=str)}"
    )


def _wrap(text: str, depth: int) -> str:
    return indent(fill(text, 96 - depth), " " * depth)


def markdown() -> str:
    """The page `docs/reference.md`."""
    lines = [
        "# Reference",
        "",
        "Every setting, as `gadesk list NAME` gives it. This page is made from the code.",
    ]
    groups: list[tuple[str, Sequence[type[Spec]]]] = [(path, [spec]) for path, spec in SECTIONS.items()]
    for path, specs in [*groups, *families().items()]:
        lines += ["", f"## {path}"]
        for spec in specs:
            if issubclass(spec, Component):
                lines += ["", f"### {spec.title}: `{spec.kind}`{_suited(spec)}"]
            lines += ["", _plain(spec.summary())]
            rows = [
                f"| `{each.name}` | {_plain(values(each))} | {_plain(each.help)} |"
                for each in spec.parameters().values()
            ]
            lines += ["", "| Setting | Values | Meaning |", "|---|---|---|", *rows] if rows else []
    return "\n".join([*lines, ""])


def _plain(text: str) -> str:
    return re.sub(r"[|*<]", r"\\\g<0>", text)

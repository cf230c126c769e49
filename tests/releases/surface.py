"""The public surface as lines of `thing: words`. A word that ends in `!` is an input that must be given."""

import inspect
import re
from dataclasses import fields
from pathlib import Path

import click

import handoff
from handoff.adapters import server
from handoff.adapters.http.openapi import document
from handoff.adapters.mcp import prompts
from handoff.adapters.mcp.toolsets import TOOLSETS
from handoff.gateway.base.providers import Provider
from handoff.gateway.base.settings import Settings
from tools.reference.commands import walk


def surface():
    return dict([*_http(), *_mcp(), *_commands(), *_settings(), *_python()])


def as_text(things):
    """`thing < other: words` also has every word of the other, which spares repeating a packet's fields."""
    lines = []
    for name, words in sorted(things.items()):
        parts = [other for other in things if len(things[other]) > 8 and things[other] <= words]
        earlier = [other for other in sorted(parts) if things[other] != words or other < name]
        base = max(earlier, key=lambda other: len(things[other]), default=None)
        lines.append(" ".join([f"{name} < {base}:" if base else f"{name}:", *sorted(words - things.get(base, set()))]))
    return "\n".join(lines) + "\n"


def from_text(text):
    lines = {}
    for line in text.splitlines():
        head, _, words = f"{line} ".partition(": ")
        name, _, base = head.partition(" < ")
        lines[name] = base, set(words.split())

    def whole(name):
        base, words = lines[name]
        return words | whole(base) if base else words

    return {name: whole(name) for name in lines}


def breaks(kept, now):
    """What would stop a program that was written against `kept`."""
    found = [f"{name} is gone" for name in kept if name not in now]
    for name in kept.keys() & now.keys():
        lost = {word.rstrip("!") for word in kept[name]} - {word.rstrip("!") for word in now[name]}
        found += [f"{name} lost {word}" for word in lost]
        for word in now[name] - kept[name]:
            if word.endswith("!") and _could_be_sent(word.rpartition(".")[0], kept[name]):
                found.append(f"{name} now requires {word[:-1]}")
    return sorted(found)


def _could_be_sent(parent, words):
    """A new, optional object may have required fields of its own."""
    return not parent or any(word.startswith(f"{parent}.") for word in words)


def _mark(name, required):
    return f"{name}!" if required else name


def _words(schema, models, *, given, path="", within=()):
    """Fields by their dotted path, and `path=value` for each allowed value. The names of models are not promised."""
    if not isinstance(schema, dict):
        return
    if name := schema.get("$ref", "").rpartition("/")[2]:
        if name not in within:
            yield from _words(models[name], models, given=given, path=path, within=(*within, name))
        return
    for inner in [*schema.get("anyOf", ()), *schema.get("oneOf", ()), *schema.get("allOf", ()), schema.get("items")]:
        yield from _words(inner, models, given=given, path=path, within=within)
    yield from (f"{path}={value}".replace(" ", "_") for value in schema.get("enum", ()))
    for name, inner in schema.get("properties", {}).items():
        field = f"{path}.{name}".lstrip(".")
        yield _mark(field, given and name in schema.get("required", ()))
        yield from _words(inner, models, given=given, path=field, within=within)


def _http():
    api = document()
    models = api["components"]["schemas"]

    def of(part):
        return part.get("schema") or part.get("content", {}).get("application/json", {}).get("schema")

    for path, methods in api["paths"].items():
        for method, route in methods.items():
            name, parameters = f"http {method.upper()} {path}", route.get("parameters", ())
            outside_the_body = {
                "properties": {parameter["name"]: of(parameter) for parameter in parameters},
                "required": [parameter["name"] for parameter in parameters if parameter["required"]],
            }
            yield (
                f"{name} takes",
                set(_words({"allOf": [outside_the_body, of(route.get("requestBody", {}))]}, models, given=True)),
            )
            for status, reply in route["responses"].items():
                if status != "default":
                    yield f"{name} gives {status}", set(_words(of(reply), models, given=False))
    yield "http problem", set(_words(models["Problem"], models, given=False))
    for module in Path(server.__file__).parent.glob("*.py"):  # Refusals that come before any operation.
        yield from ((f"error {code}", set()) for code in re.findall(r'problem\([^,()]+, "(\w+)"', module.read_text()))
    for kind in handoff.HandoffError.kinds():
        if kind.__module__ == handoff.errors.__name__:
            yield (
                f"error {kind.code}",
                {base.__name__ for base in kind.__mro__ if issubclass(base, handoff.HandoffError)},
            )


def _mcp():
    for name, toolset in TOOLSETS.items():
        yield f"mcp toolset {name}", {template.uri_template for template in toolset.templates} | {toolset.uri_prefix}
        for tool in toolset.tools:
            listed = tool.definition
            for side, schema in {"takes": listed.input_schema, "gives": listed.output_schema or {}}.items():
                yield f"mcp tool {listed.name} {side}", set(_words(schema, schema.get("$defs"), given=side == "takes"))
        for prompt in prompts.listed(toolset.prompts):
            yield f"mcp prompt {prompt.name}", {_mark(one.name, one.required) for one in prompt.arguments or ()}


def _commands():
    return [(f"cli {name}", _inputs(command)) for name, command in walk()]


def _inputs(command):
    words = set()
    for place, argument in enumerate(one for one in command.params if isinstance(one, click.Argument)):
        words.add(_mark(str(place + 1), argument.required))
    for option in command.params:
        if isinstance(option, click.Option):
            value = "" if option.is_flag or option.count else "="
            words |= {flag + value for flag in [*option.opts[1:], *option.secondary_opts]}
            words.add(_mark(option.opts[0] + value, option.required))
        words |= {f"{option.opts[0]}={choice}" for choice in getattr(option.type, "choices", ())}
    return words


def _settings():
    yield from ((f"setting {setting.name}", set()) for setting in fields(Settings))
    yield from ((f"setting providers.{setting.name}", set()) for setting in fields(Provider))


def _python():
    for name in handoff.__all__:
        thing = getattr(handoff, name)
        if hasattr(thing, "model_fields"):
            yield f"python {name}", set(thing.model_fields)
        elif inspect.isclass(thing) and not issubclass(thing, Exception):
            yield f"python {name}", set() if name == "Job" else _parameters(thing)  # Only a worker makes a Job.
            attributes = re.findall(r"self\.([a-z]\w*)(?::[^=\n]+)? = ", inspect.getsource(thing.__init__))
            yield f"python {name} attributes", set(attributes)
            for member, value in inspect.getmembers(thing):
                if not member.startswith("_") or member == "__enter__":
                    yield f"python {name}.{member}", _parameters(value) if inspect.isfunction(value) else set()
        else:
            yield f"python {name}", set()


def _parameters(function):
    words = set()
    parameters = [one for one in inspect.signature(function).parameters.values() if one.name != "self"]
    for place, one in enumerate(parameters, 1):
        if one.kind in (one.VAR_POSITIONAL, one.VAR_KEYWORD):
            words.add("*" if one.kind is one.VAR_POSITIONAL else "**")
        else:
            words.add(_mark(one.name, one.default is one.empty))
            if one.kind is not one.KEYWORD_ONLY:
                words.add(f"{place}:{one.name}")
    return words

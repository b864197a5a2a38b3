"""Derive a tool's JSON Schema from its argument struct, and check a call against the same struct."""

import contextlib
import json
from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from .tool import ToolError

Parsed = TypeVar("Parsed", bound=msgspec.Struct)
Json = dict[str, Any]

_as_json = json.JSONEncoder(ensure_ascii=False).encode


def schema_of(struct: type[msgspec.Struct]) -> Json:
    """msgspec's own schemas take twice the bytes, with their titles, references and null unions."""
    return _schema(inspect.type_info(struct))


def _schema(kind: inspect.Type) -> Json:
    schema: Json
    match kind:
        case inspect.StructType():
            required = [field.encode_name for field in kind.fields if field.required]
            properties = {field.encode_name: _property(field) for field in kind.fields}
            schema = {"type": "object", "properties": properties, "required": required or None}
        case inspect.UnionType():
            (schema,) = (_schema(one) for one in kind.types if not isinstance(one, inspect.NoneType))
        case inspect.ListType():
            schema = {"type": "array", "items": _schema(kind.item_type), "maxItems": kind.max_length}
        case inspect.LiteralType():
            schema = {"type": "string", "enum": list(kind.values)}
        case inspect.IntType():
            schema = {"type": "integer", "maximum": kind.le}
        case inspect.FloatType():
            schema = {"type": "number", "maximum": kind.le}
        case inspect.BoolType():
            schema = {"type": "boolean"}
        case _:
            schema = {"type": "string"}
    return {key: value for key, value in schema.items() if value is not None}


def _property(field: inspect.Field) -> Json:
    telling = field.default and field.default is not msgspec.NODEFAULT and not isinstance(field.default, str)
    return _schema(field.type) | ({"default": field.default} if telling else {})


def parse_arguments(struct: type[Parsed], given: Json) -> Parsed:
    """Models send null for "not given" and put arrays, numbers and booleans in quotes; all that is fine."""
    for name, value in given.items():
        # Text to index is cleaned, because it may have been cut anywhere.
        if name != "content" and not _is_unicode(_as_json([name, value])):
            raise ToolError(
                f"Bad argument: `{name[:80]}` holds half a surrogate pair. Write it as an escape."
            )
    lists = _list_fields(struct)
    arguments = {
        name: _as_list(value) if name in lists else value
        for name, value in given.items()
        if value is not None
    }
    try:
        return msgspec.convert(arguments, struct, strict=False)
    except msgspec.ValidationError as error:
        cause = str(error).replace("`$.", "`")[:300]
        names = ", ".join(struct.__struct_encode_fields__) or "none"
        raise ToolError(f"Bad argument: {cause}. This tool's arguments: {names}.") from None


def _is_unicode(text: str) -> bool:
    return text.isascii() or text.encode(errors="replace").decode() == text


@cache
def _list_fields(struct: type) -> set[str]:
    properties = schema_of(struct)["properties"]
    return {name for name in properties if properties[name]["type"] == "array"}


def _as_list(value: object) -> object:
    if not isinstance(value, str):
        return value
    with contextlib.suppress(ValueError, RecursionError):
        if isinstance(decoded := json.loads(value), list):
            return decoded
    return [value]

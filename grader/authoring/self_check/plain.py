"""JSON data back to typed records. The grader has msgspec for this, which a student's computer lacks."""

from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints


def from_plain(data: Any, shape: Any) -> Any:
    origin, parts = get_origin(shape), get_args(shape)
    if not isinstance(data, list | dict):
        return data
    if origin in (Union, UnionType):
        (compound,) = (part for part in parts if part not in (NoneType, int, float, str))
        return from_plain(data, compound)
    if isinstance(data, dict):
        return {parts[0](key): from_plain(value, parts[1]) for key, value in data.items()}
    if origin is list or parts[1:] == (...,):
        return origin(from_plain(item, parts[0]) for item in data)
    if origin is tuple:
        return tuple(map(from_plain, data, parts))
    return shape(*map(from_plain, data, get_type_hints(shape).values()))

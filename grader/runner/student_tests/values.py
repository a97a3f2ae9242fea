"""Values as JSON that the other process can rebuild exactly. Reading it runs no code of the sender's."""

import builtins
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple


class _Spelling(NamedTuple):
    kind: type
    write: Callable[[Any], Any]
    read: Callable[[Any], Any]


_SPELLINGS = {
    "int": _Spelling(int, hex, lambda text: int(text, 16)),
    "complex": _Spelling(complex, repr, complex),
    "bytes": _Spelling(bytes, bytes.hex, bytes.fromhex),
    "decimal": _Spelling(Decimal, str, Decimal),
    "fraction": _Spelling(Fraction, str, Fraction),
    "date": _Spelling(date, date.isoformat, date.fromisoformat),
    "time": _Spelling(time, time.isoformat, time.fromisoformat),
    "datetime": _Spelling(datetime, datetime.isoformat, datetime.fromisoformat),
    "timedelta": _Spelling(timedelta, lambda d: [d.days, d.seconds, d.microseconds], lambda n: timedelta(*n)),
    "range": _Spelling(range, lambda r: [r.start, r.stop, r.step], lambda bounds: range(*bounds)),
    "slice": _Spelling(slice, lambda s: [s.start, s.stop, s.step], lambda bounds: slice(*bounds)),
    "path": _Spelling(type(Path()), str, Path),
    "not implemented": _Spelling(type(NotImplemented), str, lambda text: NotImplemented),
}
_SPELT = {spelling.kind: tag for tag, spelling in _SPELLINGS.items()}
_FROZEN = {kind.__name__: kind for kind in (tuple, frozenset)}
_CHANGEABLE: dict[str, type] = {
    kind.__name__: kind for kind in (list, set, dict, bytearray, deque, Counter, OrderedDict, defaultdict)
}
_TYPES = {
    name: kind
    for name, kind in vars(builtins).items()
    if kind in (bool, int, float, complex, str, bytes, list, tuple, set, frozenset, dict)
    or (isinstance(kind, type) and issubclass(kind, BaseException))
}
_LARGE_INTEGER = 1 << 63  # Python refuses to write very large ones in decimal.


class Values:
    """Those of one request and its reply. Both ends number the changeable containers as they meet them.

    That keeps a list that occurs twice one list, and lets the reply say what each holds afterwards.
    `refer` and `look_up` deal with all that is not plain.
    """

    def __init__(self, refer: Callable[[Any], list[Any]], look_up: Callable[[list[Any]], Any]) -> None:
        self._refer, self._look_up = refer, look_up
        self.containers: list[Any] = []
        self._numbers: dict[int, int] = {}

    def write(self, value: Any) -> Any:
        kind = type(value)
        if value is None or kind in (bool, float, str) or (kind is int and abs(value) < _LARGE_INTEGER):
            return value
        if kind in _SPELT:
            return [_SPELT[kind], _SPELLINGS[_SPELT[kind]].write(value)]
        if kind in _FROZEN.values():
            return [kind.__name__, self.contents(value)]
        if kind in _CHANGEABLE.values():
            if id(value) in self._numbers:
                return ["again", self._numbers[id(value)]]
            self._remember(value)
            return [kind.__name__, self.contents(value)]
        if kind is type and value in _TYPES.values():
            return ["type", value.__name__]
        if kind.__module__ == "numpy" and hasattr(value, "tolist") and value.dtype.kind in "biufcU":
            return ["numpy", self.write(value.tolist()), value.dtype.str, value.shape]
        return self._refer(value)

    def read(self, data: Any) -> Any:
        if not isinstance(data, list):
            return data
        tag, content = data[:2]
        if tag in _SPELLINGS:
            return _SPELLINGS[tag].read(content)
        if tag in _FROZEN:
            return _FROZEN[tag](self.read(item) for item in content)
        if tag in _CHANGEABLE:
            container = _CHANGEABLE[tag]()
            self._remember(container)
            self.fill(container, content)
            return container
        if tag == "again":
            return self.containers[content]
        if tag == "type":
            return _TYPES[content]
        if tag == "numpy":
            return sys.modules["numpy"].array(self.read(content), data[2]).reshape(data[3])[()]
        return self._look_up(data)

    def contents(self, container: Any) -> list[Any]:
        if isinstance(container, dict):
            return [[self.write(key), self.write(value)] for key, value in container.items()]
        return [self.write(item) for item in container]

    def fill(self, container: Any, contents: list[Any]) -> None:
        if isinstance(container, dict):
            pairs = {self.read(key): self.read(value) for key, value in contents}
            container.clear()
            container.update(pairs)
        else:
            items = [self.read(item) for item in contents]
            container.clear()
            (container.update if isinstance(container, set) else container.extend)(items)

    def _remember(self, container: Any) -> None:
        self._numbers[id(container)] = len(self.containers)
        self.containers.append(container)

"""Adjusts a module when it is imported, so that a solution that never imports it pays nothing."""

import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

Adjustment = Callable[[Any], object]


class ImportHooks:
    def __init__(self) -> None:
        self._waiting: dict[str, list[Adjustment]] = {}
        sys.meta_path.insert(0, self)

    def after_import(self, name: str, adjust: Adjustment) -> None:
        if name in sys.modules:
            adjust(sys.modules[name])
        else:
            self._waiting.setdefault(name, []).append(adjust)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in self._waiting:
            return None
        others = (finder.find_spec(name, path, target) for finder in sys.meta_path if finder is not self)
        spec = next(filter(None, others), None)
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_adjust(module: ModuleType) -> None:
                execute(module)
                for adjust in self._waiting.pop(name, []):
                    adjust(module)

            spec.loader.exec_module = execute_and_adjust  # type: ignore[method-assign]
        return spec

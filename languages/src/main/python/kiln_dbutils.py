"""dbutils in Python: each call goes to the Java one."""

import json
from collections import namedtuple
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any

from py4j.java_collections import JavaList, JavaMap
from py4j.protocol import Py4JJavaError

from kiln_shell import NotebookExit

MODULES = ("fs", "secrets", "widgets", "data", "notebook")

# Databricks' other names for parameters.
SYNONYMS = {"from": ("source", "src"), "to": ("dest", "dst"), "dir": ("path",), "file": ("path",)}

# For the parameters of mount that stand between those that are given.
DEFAULTS: dict[str, Any] = {"encryptionType": "", "owner": None, "extraConfigs": {}}


class FileInfo(namedtuple("FileInfo", ["path", "name", "size", "modificationTime"])):
    def isDir(self) -> bool:
        return bool(self.name.endswith("/"))

    def isFile(self) -> bool:
        return not self.isDir()


def in_order(method: str, forms: list[list[str]], given: list[Any], named: dict[str, Any]) -> list[Any]:
    """The arguments for the shortest form of a method that has them all."""
    plain = {key.replace("_", "").lower(): value for key, value in named.items()}
    for form in sorted((form for form in forms if len(form) >= len(given)), key=len):
        unused, values = dict(plain), list(given)
        for name in form[len(given) :]:
            key = next((key for key in (name.lower(), *SYNONYMS.get(name, ())) if key in unused), None)
            if key or name in DEFAULTS:
                values.append(unused.pop(key) if key else DEFAULTS[name])
        if len(values) == len(form) and not unused:
            return values
    raise TypeError(f"{method}() takes " + " or ".join(f"({', '.join(form)})" for form in sorted(forms, key=len)))


def for_java(value: Any) -> Any:
    """Choices, settings and a notebook's arguments are all text."""
    if isinstance(value, dict):
        return {str(key): str(each) for key, each in value.items()}
    return [str(each) for each in value] if isinstance(value, list | tuple) else getattr(value, "_jdf", value)


class Utility:
    def __init__(self, bridge: Any, name: str) -> None:
        self._bridge, self._name = bridge, name

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *dir(self._bridge.utility(self._name))]

    def __repr__(self) -> str:
        return f"dbutils.{self._name}".rstrip(".") + ": help() lists what it has."

    def __reduce__(self) -> str:
        raise TypeError("dbutils works only in the notebook, and not inside a UDF or an RDD's function.")

    def __getattr__(self, method: str) -> Callable[..., Any]:
        forms = not method.startswith("_") and self._bridge.signatures(self._bridge.utility(self._name), method)
        if not forms or not json.loads(forms):
            raise AttributeError(
                f"dbutils.{self._name}".rstrip(".") + f" has no {method}. Its help() lists what it has."
            )
        return partial(self._call, method, json.loads(forms))

    def _call(self, method: str, forms: list[list[str]], /, *given: Any, **named: Any) -> Any:
        arguments = in_order(method, forms, list(given), named)
        if method == "exit":
            arguments = [str(each) for each in arguments]
        try:
            result = getattr(self._bridge.utility(self._name), method)(*map(for_java, arguments))
        except Py4JJavaError as error:
            if error.java_exception.getClass().getSimpleName() == "NotebookExit":
                raise NotebookExit(error.java_exception) from None
            raise
        if method == "getList":
            return list(result)
        return (
            self._records(result)
            if isinstance(result, JavaList)
            else dict(result)
            if isinstance(result, JavaMap)
            else result
        )

    def _records(self, java: Any) -> list[Any]:
        records = json.loads(self._bridge.records(java))
        if not records["values"]:
            return []
        kind: Any = FileInfo if records["type"] == "FileInfo" else namedtuple(records["type"], records["values"][0])
        return [kind(*(each[field] for field in kind._fields)) for each in records["values"]]


class TaskValues:
    """Values cross to Java as JSON, as they are stored."""

    def __init__(self, bridge: Any) -> None:
        self._bridge = bridge

    def set(self, key: str, value: Any) -> None:
        self._bridge.setTaskValue(key, json.dumps(value))

    def get(self, taskKey: str, key: str, default: Any = None, debugValue: Any = None) -> Any:
        return json.loads(self._bridge.taskValue(taskKey, key, json.dumps(default), json.dumps(debugValue)))


def dbutils_of(bridge: Any, restart: Callable[[], None]) -> Any:
    dbutils = Utility(bridge, "")
    vars(dbutils).update(
        {name: Utility(bridge, name) for name in MODULES},
        library=SimpleNamespace(restartPython=restart),
        jobs=SimpleNamespace(taskValues=TaskValues(bridge)),
    )
    return dbutils

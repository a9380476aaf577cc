"""IPython, with its results, errors and outputs turned to the kernel."""

import base64
import builtins
import importlib
import json
import os
import shlex
import subprocess
import sys
import traceback
from typing import Any

from IPython.core.compilerop import CachingCompiler
from IPython.core.completer import provisionalcompleter, rectify_completions
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.tokenutil import token_at_cursor
from py4j.protocol import Py4JJavaError
from pyspark.errors.exceptions.captured import CapturedException
from traitlets.config import Config

NO_LIVE_TABLES = "Kiln has no Delta Live Tables. Write the tables with Spark, or with a cloudFiles stream."


class NotebookExit(BaseException):
    """From dbutils.notebook.exit. Catching Exception can't hold it."""

    def __init__(self, in_java: Any) -> None:
        self.in_java = in_java


def as_text(forms: dict[str, Any]) -> dict[str, str]:
    def text(kind: str, content: Any) -> str:
        if isinstance(content, bytes):
            return base64.b64encode(content).decode()
        return json.dumps(content, ensure_ascii=False, default=str) if kind.endswith("json") else str(content)

    return {kind: text(kind, content) for kind, content in forms.items()}


def java_failure_of(error: BaseException) -> Any:
    if isinstance(error, CapturedException):
        return error._origin
    if isinstance(error, Py4JJavaError):
        return error.java_exception
    return error.in_java if isinstance(error, NotebookExit) else None


class Compiler(CachingCompiler):
    file = ""

    def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> str:
        return self.file

    def format_code_name(self, name: str) -> None:
        """IPython's own count of cells isn't the notebook's."""


class Results(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: dict[str, Any], md_dict: Any = None) -> None:
        Shell.instance().outcome["result"] = as_text(format_dict)


class Publisher(DisplayPublisher):
    ids: dict[str, str] = {}

    def publish(self, data: dict[str, Any], metadata: Any = None, *_: Any, **options: Any) -> None:
        name = (options.get("transient") or {}).get("display_id", "")
        replaced = self.ids.get(name) if options.get("update") else None
        self.ids[name] = Shell.instance().bridge.publish(json.dumps(as_text(data)), replaced)

    def clear_output(self, wait: bool = False) -> None:
        pass


class Shell(InteractiveShell):
    bridge: Any = None
    java_failure: Any = None
    outcome: dict[str, Any] = {}

    def __init__(self) -> None:
        settings = Config()
        settings.HistoryManager.enabled = False
        settings.InteractiveShell.update(
            display_page=True,
            colors="nocolor",
            xmode="Plain",
            separate_in="",
        )
        super().__init__(
            config=settings, compiler_class=Compiler, displayhook_class=Results, display_pub_class=Publisher
        )
        self.register_magic_function(self.pip, magic_name="pip")
        self.register_magic_function(lambda _: self.restart(), magic_name="restart_python")
        builtins.input = self.read_line

    def answer(self, request: dict[str, str]) -> None:
        if "run" in request:
            self.compile.file = request["file"]
            self.run_cell(request["run"], store_history=True)
        elif "complete" in request:
            typed = request["complete"]
            with provisionalcompleter():
                found = list(rectify_completions(typed, self.Completer.completions(typed, len(typed))))
            self.outcome.update(start=found[0].start if found else len(typed), matches=[each.text for each in found])
        else:
            name = token_at_cursor(request["inspect"] + request["rest"], len(request["inspect"]))
            self.outcome["text"] = self.object_inspect_text(name)

    def restart(self) -> None:
        """After the running cell."""
        self.outcome["restart"] = True

    def pip(self, line: str) -> None:
        """Runs pip in the notebook's environment, and fails if it does."""
        words = [os.path.expandvars(word) for word in shlex.split(line, comments=True)]
        sure = ["--yes"] if words[:1] == ["uninstall"] else []
        status = subprocess.call([sys.executable, "-m", "pip", "--disable-pip-version-check", *words, *sure], stderr=1)
        importlib.invalidate_caches()
        if status != 0:
            raise UsageError(f"pip ended with exit status {status}.")

    def read_line(self, prompt: object = "") -> str:
        print(prompt, end="")
        line = self.bridge.readLine()
        if line is None:
            raise EOFError("There is nobody to ask for input.")
        return str(line).rstrip("\n")

    def enable_gui(self, gui: Any = None) -> None:
        """Figures are inline, and need no event loop."""

    def showsyntaxerror(self, *_: Any, **__: Any) -> None:
        self.showtraceback()

    def showindentationerror(self) -> None:
        self.showtraceback()

    def showtraceback(self, exc_tuple: Any = None, *_: Any, **__: Any) -> None:
        kind, error, frames = self._get_exc_info(exc_tuple)
        if isinstance(error, SystemExit) and not error.code:
            return
        places: list[tuple[Any, int]] = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(frames)]
        self.java_failure = java_failure_of(error)
        message = "" if self.java_failure is not None else str(error)
        if isinstance(error, SyntaxError):
            places.append(
                (error.filename if places[-1][0].startswith("<cell") else self.compile.file, error.lineno or 1)
            )
            message = error.msg
        elif isinstance(error, ModuleNotFoundError) and error.name == "dlt":
            message = NO_LIVE_TABLES
        self.outcome["error"] = {
            "name": "SyntaxError" if kind.__name__ == "_IncompleteInputError" else kind.__name__,
            "message": message,
            "frames": [place for place in reversed(places) if str(place[0]).startswith("<cell")][:100],
            "traceback": self.InteractiveTB.stb2text(self.InteractiveTB.structured_traceback(kind, error, frames)),
        }

"""Leads Python's own file calls from /dbfs to the home's DBFS, where a process can't have a real /dbfs."""

import builtins
import functools
import io
import os
from collections.abc import Callable
from typing import Any

# Each function of os, and how many of its first arguments are paths.
PATHS = dict.fromkeys(
    ["access", "chdir", "chmod", "listdir", "lstat", "mkdir", "open", "readlink", "remove", "rmdir", "scandir"], 1
) | {"stat": 1, "statvfs": 1, "truncate": 1, "unlink": 1, "utime": 1, "link": 2, "rename": 2, "replace": 2}


def redirect(root: str) -> None:
    def real(path: Any) -> Any:
        name = os.fspath(path) if isinstance(path, os.PathLike) else path
        return root + name[5:] if isinstance(name, str) and (name + "/").startswith("/dbfs/") else path

    def leading(call: Callable[..., Any], paths: int) -> Callable[..., Any]:
        def redirected(*arguments: Any, **named: Any) -> Any:
            named |= {key: real(named[key]) for key in named.keys() & {"file", "path", "src", "dst"}}
            return call(*map(real, arguments[:paths]), *arguments[paths:], **named)

        # A partial, which like the original doesn't become a method where a class keeps it.
        return functools.update_wrapper(functools.partial(redirected), call)

    for name, paths in PATHS.items():
        original = getattr(os, name)
        setattr(os, name, leading(original, paths))
        for able in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
            if original in able:
                able.add(getattr(os, name))
    builtins.open = io.open = leading(open, 1)

"""Makes a notebook's virtual environment over this interpreter's packages, and becomes its Python.

Arguments: the environment's folder, and any words that give a command a real /dbfs.
"""

import importlib.util
import os
import shlex
import site
import sys
import sysconfig
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent


def write_script(file: Path, words: list[str]) -> None:
    file.write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
    file.chmod(0o755)


def make_environment(folder: Path, with_dbfs: list[str]) -> None:
    venv.create(folder, symlinks=True)
    python = str(folder / "bin/python")
    shared = [*([site.getusersitepackages()] if site.ENABLE_USER_SITE else []), *site.getsitepackages()]
    lines = [f"import site; site.addsitedir({each!r})" for each in shared]
    lines += [str(HERE), *os.environ["KILN_PYTHON_JARS"].split(":")]
    if "KILN_REDIRECT_DBFS" in os.environ:
        lines.append(f"import kiln_dbfs; kiln_dbfs.redirect({os.environ['KILN_REDIRECT_DBFS']!r})")
    packages = sysconfig.get_path("purelib", "posix_prefix", {"base": str(folder)})
    Path(packages, "kiln.pth").write_text("\n".join(lines) + "\n")
    write_script(folder / "bin/pip", [python, "-m", "pip"])
    write_script(folder / "bin/kiln-python", [*with_dbfs, python])


def main() -> None:
    missing = [name for name in ("pyspark", "IPython") if importlib.util.find_spec(name) is None]
    if missing:
        sys.exit(f"{sys.executable} lacks {' and '.join(missing)}. It needs the packages in {HERE}/requirements.txt.")
    folder = Path(sys.argv[1])
    python = folder / "bin/kiln-python"
    if not python.exists():
        make_environment(folder, sys.argv[2:])
    # A group of its own, to be interrupted and ended with its children.
    os.setsid()
    os.environ.update(
        PATH=os.pathsep.join([str(folder / "bin"), os.environ.get("PATH", ""), os.path.dirname(sys.executable)]),
        IPYTHONDIR=str(folder / "ipython"),
        MPLBACKEND="module://matplotlib_inline.backend_inline",
        PYTHONUTF8="1",
        PYARROW_IGNORE_TIMEZONE="1",
    )
    os.execv(python, [str(python), "-u", str(HERE / "kiln_guest.py")])


if __name__ == "__main__":
    main()

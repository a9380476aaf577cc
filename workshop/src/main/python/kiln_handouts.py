"""Keeps a seat's copies up to date with the course, and never touches a participant's work."""

import contextlib
import hashlib
import json
import os
import shutil
from pathlib import Path


def hand_out(originals: Path, copies: Path, ledger: Path) -> list[str]:
    """Returns what to tell the participant. For each copy, the ledger has its original's name and digest as it was handed out."""
    current = [[str(file.relative_to(originals)), digest(file)] for file in originals.rglob("*") if is_entry(file)]
    try:
        handed = {name: of for name, of in json.loads(ledger.read_text()).items() if is_entry(copies / name)}
    except (FileNotFoundError, ValueError):
        handed = {}
    known, news = {name for name, _ in handed.values()}, []
    for name, original in list(handed.items()):
        if original not in current and original[1] == digest(copies / name):
            (copies / name).unlink()
            del handed[name]

    copies.mkdir(exist_ok=True)
    for name, content in (original for original in current if original not in handed.values()):
        copy = copies / name
        if os.path.lexists(copy) and digest(copy) != content:
            copy = copy.with_stem(f"{copy.stem} (revised {content[:4]})")
        # A participant may have put a file where the course has a folder.
        with contextlib.suppress(FileExistsError, NotADirectoryError):
            copy.parent.mkdir(parents=True, exist_ok=True)
            if not os.path.lexists(copy):
                shutil.copyfile(originals / name, copy, follow_symlinks=False)
            handed[str(copy.relative_to(copies))] = [name, content]
            if name in known or copy != copies / name:
                beside = f" Your own copy is kept, and the new one is beside it as {copy.name}."
                news.append(f"Your teacher has revised {name}." + ("" if copy == copies / name else beside))
    ledger.write_text(json.dumps(handed))
    return news


def is_entry(path: Path) -> bool:
    return path.is_symlink() or path.is_file()


def digest(path: Path) -> str:
    if not is_entry(path):
        return ""
    content = os.fsencode(path.readlink()) if path.is_symlink() else path.read_bytes()
    if path.suffix.lower() == ".ipynb":
        # Opening or running a notebook saves it anew, and is no edit.
        with contextlib.suppress(ValueError, LookupError, TypeError):
            content = json.dumps(["".join(cell["source"]) for cell in json.loads(content)["cells"]]).encode()
    return hashlib.sha256(content).hexdigest()

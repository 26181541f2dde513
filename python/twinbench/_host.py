"""Runs a command of twinbench in this interpreter. The program starts it for a Python plug-in."""

import contextlib
import ctypes
import faulthandler
import importlib.util
import modulefinder
import os
import signal
import sys
import types
from pathlib import Path
from typing import Any

from twinbench import _abi, _errors
from twinbench._abi import Status
from twinbench._plugin import take_declarations

MESSAGE_DESCRIPTOR = 3  # A worker's line to its supervisor.


def _module_name(path: Path) -> str:
    """Its own, so that a later plug-in can import it, unless that would hide another module."""
    if path.stem.isidentifier() and path.stem not in sys.modules:
        found = importlib.util.find_spec(path.stem)
        if found and found.origin == str(path):
            return path.stem
    return f"twinbench_plugin_{len(_errors.plugin_files)}"


def _note_files(path: Path) -> None:
    """The plug-in and what it imports from its own folder, even inside a function."""
    _errors.plugin_files.append(str(path))
    finder = modulefinder.ModuleFinder([str(path.parent)])
    with contextlib.suppress(SyntaxError, ImportError):  # Running the file will say so.
        finder.run_script(str(path))
    files = {vars(module)["__file__"] for module in finder.modules.values()}
    for file in sorted(files - {None, *_errors.plugin_files}):
        _errors.plugin_files.append(file)
        _errors.check(_abi.harness.python_note_import(os.fsencode(file)))


def _is_imported(path: Path) -> bool:
    return getattr(sys.modules.get(path.stem), "__file__", None) == str(path)


def _run_file(path: Path) -> None:
    """It is compiled afresh, since Python's cache can miss an edit within the same second."""
    _note_files(path)
    sys.path.append(str(path.parent))
    module = types.ModuleType(_module_name(path))
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    sys.argv = [str(path)]
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), module.__dict__)


def _load(name: bytes, offer: Any) -> int:
    path = Path(os.fsdecode(name))
    try:
        if not _is_imported(path):
            _run_file(path)
            offer[0] = take_declarations()
    except BaseException as error:
        return _errors.report(error, "", Status.BAD_INPUT)
    return Status.OK


def _leave_signals_to_the_harness() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)


def _tell_supervisor_where_it_ends() -> None:
    os.set_inheritable(MESSAGE_DESCRIPTOR, False)
    faulthandler.enable(MESSAGE_DESCRIPTOR)
    faulthandler.register(signal.SIGTERM, MESSAGE_DESCRIPTOR, chain=True)


def main(words: list[str]) -> int:
    """`words` are the program's path and its arguments."""
    _leave_signals_to_the_harness()
    if words[1] == "worker":
        _tell_supervisor_where_it_ends()
    else:
        faulthandler.enable()
    sys.stdout = sys.stderr
    argv = (ctypes.c_char_p * (len(words) + 1))(*map(os.fsencode, words))
    return int(_abi.harness.python_main(_abi.Loader(_load), len(words), argv))

"""Publishes a finding as a script that needs no other file, and runs the published scripts."""

from __future__ import annotations

import argparse
import base64
import json
import os
import re
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path
from typing import Any

from . import bug_list
from .bug_list import BUGS, LIMITS, Bug
from .console import ToolError, note
from .environments import ALL
from .provision import ensure

_READS_FILE = re.compile(r'Path\(__file__\)\.with_name\("(model\.onnx|repro\.npz)"\)(\.read_bytes\(\))?')
_SOURCES = {"mutant": "mutant", "variant": "mutant", "seed": "seed graph", "program": "fresh program"}
_SAYS_NO_CAUSE = re.compile(r"(listed|unreduced) .*|\S+ once")


def _with_files_inside(finding: Path) -> str:
    def contents(match: re.Match[str]) -> str:
        text = f'base64.b64decode("""\n{base64.encodebytes((finding / match[1]).read_bytes()).decode()}""")'
        return text if match[2] else f"io.BytesIO({text})"

    script, count = _READS_FILE.subn(contents, (finding / "short.py").read_text(encoding="utf-8"))
    return script.replace("from pathlib import Path", "import base64, io") if count else script


def _source_of(record: dict[str, Any]) -> str:
    if record.get("case_kind") == "" and "model.path=" in record["command"]:  # It is from `isomer run`.
        return "real model"
    return "variant" if record["needed_variant"] else _SOURCES.get(record.get("case_kind", ""), "fresh graph")


def _docstring(bug: Bug) -> str:
    fields = [f"{name.capitalize()}: {text}" for name, text in bug._asdict().items() if text][1:]
    how: dict[str, Any] = {"subsequent_indent": " " * 4, "break_long_words": False, "break_on_hyphens": False}
    text = "\n".join(textwrap.fill(field, 110, **how) for field in fields)
    return '"""\n' + text.replace("\\", "\\\\").replace('"""', r"\"\"\"") + '\n"""\n'


def _run(script: Path, python: Path | None = None) -> subprocess.CompletedProcess[str]:
    """In an empty folder, so that it can lean on no file."""
    python = python or ensure(ALL[script.parent.name]) / "bin/python"
    with tempfile.TemporaryDirectory() as folder:
        (copy := Path(folder, "bug.py")).write_bytes(script.read_bytes())
        path = os.pathsep.join([str(python.parent), *os.get_exec_path()])
        how: dict[str, Any] = {"cwd": folder, "env": os.environ | {"PATH": path}, "errors": "replace"}
        return subprocess.run([python, copy], capture_output=True, check=False, **how)


def _record_of(finding: Path) -> dict[str, Any]:
    return dict(json.loads((finding / "finding.json").read_bytes()))


def _add_keys(script: Path, finding: Path) -> None:
    keys = bug_list.keys_beside(script)
    own = (key for key in _record_of(finding)["keys"] if not _SAYS_NO_CAUSE.fullmatch(key))
    keys[script.stem] = sorted({*keys.get(script.stem, ()), *own})
    kept = {name: each for name, each in keys.items() if script.with_stem(name).exists()}
    script.with_name("keys.json").write_text(json.dumps(kept, indent=1, sort_keys=True) + "\n")


def _add(given: argparse.Namespace) -> int:
    if not re.fullmatch(r"[\w-]+/[\w-]+", given.name) or given.name.partition("/")[0] not in ALL:
        raise ToolError(f"{given.name} is not ENVIRONMENT/NAME, with an environment that tools/setup takes")
    script, record = (LIMITS if given.limit else BUGS) / f"{given.name}.py", _record_of(given.finding)
    kind, source = record["kind"].replace("-", " "), given.source or _source_of(record)
    if kind not in bug_list.KINDS:
        raise ToolError(f"a finding of the kind {kind} does not count as a bug")
    bug = Bug(script, given.bug, kind, given.cause, source, given.report, given.fixed)
    with tempfile.TemporaryDirectory() as folder:
        (trial := Path(folder, f"{given.name}.py")).parent.mkdir()
        trial.write_text(_docstring(bug) + _with_files_inside(given.finding), encoding="utf-8")
        if (done := _run(trial)).returncode != 1:
            raise ToolError(f"the script exits with {done.returncode}, not 1:\n{done.stdout}{done.stderr}")
        script.parent.mkdir(parents=True, exist_ok=True)
        script.write_bytes(trial.read_bytes())
    _add_keys(script, given.finding)
    return 0


def _chosen(names: list[str]) -> list[Bug]:
    bugs = bug_list.listed_in(BUGS, LIMITS)
    if unknown := set(names).difference(*((bug.name, bug.environment) for bug in bugs)):
        raise ToolError(f"no bug or environment is called {', '.join(sorted(unknown))}")
    return [bug for bug in bugs if not names or bug.name in names or bug.environment in names]


def _join(given: argparse.Namespace) -> int:
    if len(bugs := _chosen([given.name])) != 1:
        raise ToolError(f"{given.name} is not one bug")
    _add_keys(bugs[0].script, given.finding)
    return 0


def _check(given: argparse.Namespace) -> int:
    bugs, shown = _chosen(given.names), 0
    for bug in bugs:
        done = _run(bug.script, given.python and given.python.absolute())
        shown += done.returncode == 1
        print(f"{bug.name}: {({0: 'gone', 1: 'shows'}).get(done.returncode, 'cannot run')}", flush=True)
        if done.returncode not in (0, 1):
            print(done.stderr[-1000:], file=sys.stderr)
    note(f"{shown} of {len(bugs)} show")
    return int(shown < len(bugs))


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="tools/bugs", description=__doc__)
    commands = parser.add_subparsers(required=True)
    add = commands.add_parser("add", help="publish a finding, if its script shows the bug")
    join = commands.add_parser("join", help="record that a finding has the cause of a published bug")
    for command, action in ((add, _add), (join, _join)):
        command.add_argument("finding", type=Path, help="its folder")
        command.add_argument("name", help="ENVIRONMENT/NAME")
        command.set_defaults(action=action)
    add.add_argument("--bug", required=True, help="what is wrong")
    add.add_argument("--cause", required=True, help="the pass, generated code or source that is at fault")
    add.add_argument("--report", required=True, help="the address of a public report, or 'none found'")
    add.add_argument("--source", choices=bug_list.SOURCES, help="needed for a campaign around a model")
    add.add_argument("--fixed", default="", help="a release in which it no longer shows")
    add.add_argument("--limit", action="store_true", help="it does not count; --cause says why")
    check = commands.add_parser("check", help="run scripts; exit 1 unless each shows its bug")
    check.add_argument("names", nargs="*", help="environments or bugs; left out: all")
    check.add_argument("--python", type=Path, help="in the place of the environment's")
    check.set_defaults(action=_check)
    given = parser.parse_args(arguments)
    return int(given.action(given))

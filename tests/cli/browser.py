"""Headless Firefox, driven through the W3C WebDriver protocol."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
import unittest
import urllib.error
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import Any

INSTALLED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "isomer/envs/browser"
PREFERENCES = {"network.dns.disabled": True, "dom.events.testing.asyncClipboard": True}


def find(program: str) -> str:
    found = shutil.which(program, path=os.pathsep.join([str(INSTALLED / "bin"), *os.get_exec_path()]))
    if not found:
        raise unittest.SkipTest(f"no {program}; `tools/setup browser` installs it")
    return str(Path(found).resolve())


class Browser:
    def __init__(self, address: str, firefox: str, dark: bool) -> None:
        self.address = f"http://{address}/session"
        scheme = {"layout.css.prefers-color-scheme.content-override": 0 if dark else 1}
        options = {"binary": firefox, "args": ["-headless"], "prefs": PREFERENCES | scheme}
        session = self.send("", {"capabilities": {"alwaysMatch": {"moz:firefoxOptions": options}}})
        self.address += "/" + session["sessionId"]

    def send(self, path: str, body: object = None, method: str | None = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(
            self.address + path, data, {"Content-Type": "application/json"}, method=method
        )
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                request, timeout=300
            ) as reply:
                return json.load(reply)["value"]
        except urllib.error.HTTPError as error:
            raise AssertionError(error.read().decode()) from None

    def open(self, page: Path, width: int = 1280) -> None:
        self.send("/window/rect", {"width": width, "height": 1000})
        self.send("/url", {"url": page.as_uri()})

    def value(self, expression: str) -> Any:
        """`$$(selector)` gives the matching elements. A promise is awaited."""
        script = f"const $$ = (selector) => [...document.querySelectorAll(selector)]; return {expression}"
        return self.send("/execute/sync", {"script": script, "args": []})

    def wait_for(self, expression: str) -> None:
        deadline = time.monotonic() + 60
        while not self.value(expression):
            assert time.monotonic() < deadline, expression
            time.sleep(0.05)

    def element(self, selector: str) -> str:
        (identity,) = self.send("/element", {"using": "css selector", "value": selector}).values()
        return f"/element/{identity}"

    def click(self, selector: str) -> None:
        self.send(self.element(selector) + "/click", {})

    def type(self, selector: str, text: str) -> None:
        self.send(self.element(selector) + "/value", {"text": text})


@contextlib.contextmanager
def firefox(dark: bool = False) -> Iterator[Browser]:
    driver, program = find("geckodriver"), find("firefox")
    libraries = {"LD_LIBRARY_PATH": str(INSTALLED / "lib")} if INSTALLED.exists() else {}
    with tempfile.TemporaryDirectory() as home, contextlib.ExitStack() as stack:
        log = Path(home, "log")
        process = stack.enter_context(
            subprocess.Popen(
                [driver, "--host", "127.0.0.1", "--port", "0", "--websocket-port", "0"],
                env={**os.environ, **libraries, "HOME": home, "TMPDIR": home},
                stdout=stack.enter_context(log.open("w")),
                stderr=subprocess.STDOUT,
            )
        )
        stack.callback(process.terminate)
        while not (listening := re.search(r"Listening on (\S+)\n", log.read_text())):
            assert process.poll() is None, log.read_text()
            time.sleep(0.05)
        browser = Browser(listening[1], program, dark)
        stack.callback(browser.send, "", method="DELETE")
        yield browser

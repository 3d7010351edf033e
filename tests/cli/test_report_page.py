"""report.html in a real browser."""

import json
import random
import shutil
from typing import Any

from browser import Browser, firefox
from harness import CommandLineTest

MARKUP = "\"'></title></pre></script><img src=x onerror=document.title='ran'>{}&amp;"

# Pairs of boxes that overlap, and lines of text that stick out of their boxes.
CLASHES = """$$("[open] .graph").flatMap((graph) => {
  const boxes = [...graph.querySelectorAll("rect")].map((box) => box.getBoundingClientRect());
  const meet = (a, b) => a !== b && a.left < b.right && b.left < a.right &&
    a.top < b.bottom && b.top < a.bottom;
  const fits = (text) => text.getBBox().width <= text.parentNode.querySelector("rect").getBBox().width;
  return [...boxes.filter((a) => boxes.some((b) => meet(a, b))),
          ...[...graph.querySelectorAll("text")].filter((text) => !fits(text))];
}).length"""
FITS_WINDOW = "document.documentElement.scrollWidth <= innerWidth"
BRIGHTNESS = "Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0])"


def tangle(size: int) -> dict[str, object]:
    choose = random.Random(1)
    nodes: list[object] = [{"op": "input", "name": "x", "type": "f32[2]"}]
    for last in range(size):
        nodes.append(
            {"op": "add", "operands": [last, choose.randint(max(last - 40, 0), last)], "type": "f32[2]"}
        )
    return {"format": 1, "nodes": nodes, "outputs": [{"node": size, "name": "y"}]}


class ReportPage(CommandLineTest):
    browser: Browser

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = cls.enterClassContext(firefox())

    def setUp(self) -> None:
        super().setUp()
        settings = ["fuzz.root=out", "cmp.bug_presence=crash", "fuzz.cases=200"]
        self.isomer("fuzz", *self.faulty_backend(), *settings, status=1)
        self.page = self.folder / "out/report.html"
        self.finding = self.summary("out")["findings"][0]
        self.files = self.folder / "out" / self.finding["dir"]

    def show(self, **changes: object) -> None:
        (self.folder / "out/summary.json").write_text(json.dumps(self.summary("out") | changes))
        self.isomer("report", "out")
        self.browser.open(self.page)

    def texts(self, selector: str) -> Any:
        return self.browser.value(f"$$({selector!r}).map((element) => element.textContent)")

    def test_a_campaign_ends_with_a_page_that_stands_alone(self) -> None:
        alone = self.page.rename(self.folder / "alone.html")
        record = json.loads((self.files / "finding.json").read_text())
        self.browser.open(alone)
        self.assertEqual(self.browser.value("performance.getEntriesByType('resource').length"), 0)
        self.assertEqual(self.texts(".finding > summary b"), [self.finding["title"]])
        self.assertEqual(self.texts(".suspect text:first-of-type"), [f"%{record['suspect_node']} sub"])
        left, right = self.browser.value("$$('.finding figure').map((it) => it.getBoundingClientRect())")
        self.assertEqual(left["top"], right["top"])
        self.assertLess(left["right"], right["left"])
        self.assertEqual(self.browser.value(CLASHES), 0)
        self.assertTrue(self.texts(".passes .unshared"))
        self.assertEqual(self.texts("tr:nth-child(2) td"), record["differences"][0])
        self.assertIn(record["passing_rules"][0], self.texts(".finding code"))
        self.assertEqual(len(self.texts(".chart .curve")), 2)
        self.assertLessEqual({"conv unused", "int8 unused"}, set(self.texts(".unused")))

        self.browser.click(".finding details summary")
        for block, text in {
            "command": record["command"],
            "script": (self.files / "repro.py").read_text(),
        }.items():
            self.browser.click(f"button:has(+ .{block})")
            self.browser.wait_for(f"$$('button:has(+ .{block})')[0].textContent == 'Copied'")
            self.assertEqual(self.browser.value("navigator.clipboard.readText()"), text)

        self.assertGreater(self.browser.value(BRIGHTNESS), 200)
        with firefox(dark=True) as dark:
            dark.open(alone, width=500)
            self.assertLess(dark.value(BRIGHTNESS), 50)
            self.assertTrue(dark.value(FITS_WINDOW))

    def test_text_stays_text(self) -> None:
        graph = json.loads((self.files / "graph.json").read_text())
        graph["outputs"][0]["name"] = MARKUP
        (self.files / "graph.json").write_text(json.dumps(graph))
        (self.files / "repro.py").write_bytes(b"\n\xff" + MARKUP.encode())
        finding = self.finding | dict.fromkeys(["title", "kind", "message", "pass", "suspect"], MARKUP)
        self.show(
            findings=[finding | {"ops": [MARKUP]}, finding | {"dir": MARKUP.replace("/", "")}],
            backend={"type": MARKUP, "version": "1"},
            coverage={"operators": {MARKUP: 1}},
        )
        self.assertEqual(
            self.browser.value("[document.title, $$('img, script').length]"), [f"Isomer: {MARKUP} 1", 1]
        )
        self.assertEqual(self.texts(".finding > summary b"), [MARKUP, MARKUP])
        self.assertEqual(self.texts(".fails .output title"), [MARKUP])
        self.assertEqual(self.texts(".script"), ["\n\N{REPLACEMENT CHARACTER}" + MARKUP])
        self.assertIn("Its files cannot be shown", self.texts(".finding")[1])

    def test_many_findings_and_a_large_graph_stay_usable(self) -> None:
        marks: list[dict[str, object]] = [{"muted": True}, {"kind": "disputed"}, {"flaky": True}, {}]
        findings = []
        for number in range(200):
            shutil.copytree(self.files, self.files.with_name(f"f{number}"))
            findings.append(
                self.finding | marks[number % 4] | {"dir": f"findings/f{number}", "title": f"Bug{number}."}
            )
        large = self.files.with_name("f7")
        (large / "graph.json").write_text(json.dumps(tangle(1000)))
        record = json.loads((large / "finding.json").read_text())
        (large / "finding.json").write_text(json.dumps(record | {"suspect_node": 600}))
        self.show(findings=findings)
        self.assertEqual(
            self.browser.value("$$('.group').map((it) => [it.id, it.querySelectorAll('.finding').length])"),
            [["confirmed", 50], ["flaky", 50], ["disputed", 50], ["muted", 50]],
        )
        self.browser.type("#filter", "bug7.")
        self.assertEqual(self.texts(".finding:not([hidden]) > summary b"), ["Bug7."])
        self.browser.click("#f7 > summary")
        self.assertIn("1000 operators", self.texts("#f7 figcaption")[0])
        self.browser.wait_for(
            """((mark, canvas) => canvas.top < mark.top && mark.bottom < canvas.bottom)(
              ...["#f7 .suspect", "#f7 .canvas"].map((it) => $$(it)[0].getBoundingClientRect()))"""
        )
        self.assertEqual(self.browser.value(CLASHES), 0)
        self.assertTrue(self.browser.value(FITS_WINDOW))

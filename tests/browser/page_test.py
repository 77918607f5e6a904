"""The base class of tests that open a report in Chromium."""
import os
from pathlib import Path
from typing import Any

from chromium import Chromium
from support import ProgramTest

HOSTILE = "</title></table><script>document.title='owned'</script><img src=x onerror='1'>&amp;"

# The lowest contrast, as WCAG measures it, between any text and what is behind it.
LOWEST_CONTRAST = """(() => {
  const light = colour => colour.match(/[\\d.]+/g).slice(0, 3).map(c => c / 255)
    .map(c => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4)
    .reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
  const behind = e => getComputedStyle(e).backgroundColor == 'rgba(0, 0, 0, 0)'
    ? behind(e.parentElement) : getComputedStyle(e).backgroundColor;
  return Math.min(...[...document.querySelectorAll('main *')]
    .filter(e => [...e.childNodes].some(child => child.nodeType == 3 && child.data.trim()))
    .map(e => light(getComputedStyle(e)[e.ownerSVGElement ? 'fill' : 'color']) / light(behind(e)))
    .map(ratio => Math.max(ratio, 1 / ratio)));
})()"""


class PageTest(ProgramTest):
    browser: Chromium

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = Chromium()
        cls.addClassCleanup(cls.browser.close)

    def open_report(self, name: str, *databases: str) -> None:
        """Opens the report, and checks what must hold for every page."""
        page = self.directory / f"{name}.html"
        self.schedsim("report", *databases, "-o", page)
        self.assertLess(page.stat().st_size, 2_000_000)
        self.browser.open(page)
        for media, scheme, paper in (("print", "dark", "rgb(255, 255, 255)"),
                                     ("screen", "dark", "rgb(20, 23, 28)"),
                                     ("screen", "light", "rgb(255, 255, 255)")):
            self.browser.emulate(media, scheme)
            self.assertEqual(self.browser.evaluate(
                "getComputedStyle(document.body).backgroundColor"), paper)
            self.assertGreaterEqual(self.browser.evaluate(LOWEST_CONTRAST), 4.5)
            self.assertLessEqual(self.browser.evaluate("document.body.scrollWidth"), 1000)
            if "SCREENSHOTS" in os.environ:
                variant = scheme if media == "screen" else media
                self.browser.screenshot(Path(os.environ["SCREENSHOTS"], f"{name}-{variant}.png"))
        self.assertEqual(self.browser.console_messages, [])
        self.assertEqual(self.browser.requests, [page.as_uri()])
        self.assertNotRegex(page.read_text(), r"\b-?(nan|inf)\b")

    def get_texts(self, selector: str) -> Any:
        return self.browser.evaluate(
            f"[...document.querySelectorAll({selector!r})].map(e => e.textContent.trim())")

    def get_table(self, section: str) -> Any:
        return self.browser.evaluate(f"[...document.querySelectorAll('#{section} tbody tr')]"
                                     ".map(row => [...row.cells].map(c => c.textContent.trim()))")

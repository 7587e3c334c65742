"""Nothing is cut or illegible on a phone, in the dark or on paper."""

import base64
import re
import subprocess
from pathlib import Path

from support import BrowserTest, crowded_report, pages_of_each_kind, program, sample_report, statement_and_page

PAPER_PX = 718  # A4 within margins of 1 cm

# What sticks out of the window, but for the contents of the given elements: tables that scroll,
# and pictures that clip their labels.
STICKING_OUT = """const width = document.documentElement.clientWidth;
return [...document.querySelectorAll("body *")]
    .filter(element => element.checkVisibility() && !element.parentNode.closest(arguments[0]))
    .filter(element => element.getBoundingClientRect().right > width + 1
        || !element.matches(arguments[0]) && element.scrollWidth > element.clientWidth + 1 && element.clientWidth > 0)
    .map(element => element.outerHTML.slice(0, 100))"""

# The words in those elements that run over more than one line.
BROKEN_WORDS = r"""return [...document.querySelectorAll(arguments[0])].flatMap(cell => [...cell.childNodes])
    .filter(node => node.nodeType === Node.TEXT_NODE)
    .flatMap(node => [...node.data.matchAll(/[^\s-]+/g)].filter(word => {
        const range = document.createRange();
        range.setStart(node, word.index);
        range.setEnd(node, word.index + word[0].length);
        return range.getClientRects().length > 1;
    }).map(word => word[0]))"""

# Of a plot that is opened by itself: each text's size in pixels, and whether it is whole and clear
# of the others.
PLOT_TEXTS = """const frame = document.documentElement.getBoundingClientRect();
const scale = frame.width / document.documentElement.viewBox.baseVal.width;
const texts = [...document.querySelectorAll("text")].filter(text => text.textContent.trim());
const boxes = texts.map(text => text.getBoundingClientRect());
const meet = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top + 3 < b.bottom && b.top + 3 < a.bottom;
return texts.map((text, i) => [text.textContent, parseFloat(getComputedStyle(text).fontSize) * scale,
    boxes[i].left >= 0 && boxes[i].right <= frame.right && boxes[i].top >= 0 && boxes[i].bottom <= frame.bottom
    && !boxes.some(other => meet(boxes[i], other))])"""


def contrast(ink: str, paper: str) -> float:
    """As WCAG 2 defines it, of two colours such as "rgb(0, 0, 0)"."""
    def luminance(colour: str) -> float:
        parts = [int(part) / 255 for part in re.findall(r"\d+", colour)]
        linear = [part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05
    darker, lighter = sorted([luminance(ink), luminance(paper)])
    return lighter / darker


class Phone(BrowserTest):
    def test_nothing_is_cut_at_320_px(self) -> None:
        self.emulate(320)
        for page in pages_of_each_kind():
            self.open(page)
            self.unfold()
            self.assertEqual(self.script(STICKING_OUT, ".table:not(.cards), .blocks"), [], page)

    def test_a_pi_sees_no_word_broken(self) -> None:
        self.emulate(390)
        for page in statement_and_page():
            self.open(page)
            self.assertIn("bioinformatics", self.shown_texts("td"), page)
            self.assertEqual(self.script(BROKEN_WORDS, "th, td"), [], page)
            self.assertEqual(self.script("return document.documentElement.scrollWidth"), 390, page)

    def test_names_stay_beside_their_figures(self) -> None:
        self.emulate(320)
        self.open(sample_report() / "people.html")
        self.assertGreater(self.script("const frame = arguments[0]; frame.scrollLeft = 9999; return frame.scrollLeft",
                                       self.find("#users .table")), 200)
        self.assertGreaterEqual(self.find("#users td").rect["x"], 0)

    def test_members_and_folders_show_their_figures_without_scrolling(self) -> None:
        self.emulate(320)
        for page, table in ("groups/physics/index.html", "#members .table"), ("storage.html", ".table"):
            self.open(sample_report() / page)
            cells = self.script("""return [...arguments[0].querySelectorAll("tbody tr:first-child .n")].map(cell =>
                [cell.getBoundingClientRect().right, getComputedStyle(cell, "::before").content])""", self.find(table))
            self.assertGreater(len(cells), 2, page)
            for right_px, label in cells:
                self.assertLessEqual(right_px, 320, page)
                self.assertNotEqual(label, "none", page)

    def test_the_text_of_plots_is_legible_and_whole(self) -> None:
        self.emulate(320)
        self.open(sample_report() / "index.html")
        self.emulate(round(self.find("figure img").rect["width"]))
        images = [image for pattern in ("periods/*_[1-4].svg", "groups/physics/periods/*.svg")
                  for image in sample_report().glob(pattern)]
        self.assertGreater(len(images), 4)
        for image in images:
            self.browser.get(image.as_uri())
            for text, size_px, is_clear in self.script(PLOT_TEXTS):
                self.assertGreaterEqual(size_px, 11, f"{image}: {text}")
                self.assertTrue(is_clear, f"{image}: {text}")


class Themes(BrowserTest):
    def test_text_stands_out_on_pages_and_plots(self) -> None:
        cards = {}
        for theme in "light", "dark":
            self.emulate(theme=theme)
            self.open(sample_report() / "index.html")
            cards[theme] = self.find("figure").value_of_css_property("background-color")
            inks = [self.find(selector).value_of_css_property("color")
                    for selector in ("figcaption", ".legend", ".contacts a")]
            self.browser.get(self.find("figure img").get_attribute("src"))
            inks.append(self.script("return getComputedStyle(document.querySelector('text')).fill"))
            for ink in inks:
                self.assertGreater(contrast(ink, cards[theme]), 4.5, f"{theme}: {ink}")
        self.assertGreater(contrast(cards["light"], cards["dark"]), 10)


class Paper(BrowserTest):
    def printed_words(self, page: Path) -> list[str]:
        self.open(page)
        pdf = base64.b64decode(self.browser.execute_cdp_cmd("Page.printToPDF", {})["data"])
        return subprocess.run([program("pdftotext"), "-raw", "-", "-"], input=pdf, capture_output=True,
                              check=True).stdout.decode().split()

    def test_nothing_is_cut_or_left_out(self) -> None:
        self.emulate(PAPER_PX, media="print")
        for page in pages_of_each_kind():
            self.open(page)
            self.assertEqual(len(self.shown_texts("tr, .fix")), len(self.find_all("tr, .fix")), page)
            self.assertEqual(self.script(STICKING_OUT, ".blocks"), [], page)

    def test_a_printout_has_every_row_and_folded_part(self) -> None:
        self.emulate(media="")
        words = self.printed_words(crowded_report() / "people.html")
        self.assertEqual([user for user in range(1, 121) if str(user) not in words], [])
        self.assertIn("Warnings", words)
        self.assertIn("2026-11-17", self.printed_words(sample_report() / "index.html"))

    def test_legends_keep_their_colours(self) -> None:
        self.emulate(PAPER_PX, media="print", theme="dark")
        self.open(sample_report() / "index.html")
        self.assertEqual(self.find(".legend span").value_of_css_property("print-color-adjust"), "exact")
        self.assertGreater(contrast(self.find(".legend").value_of_css_property("color"), "rgb(255, 255, 255)"), 4.5)

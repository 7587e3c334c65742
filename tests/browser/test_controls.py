"""Copy buttons, filters and sorting."""

import html
import re

from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

from support import BrowserTest, crowded_report, sample_report

USERS = "#users tbody td:first-child"


class Copying(BrowserTest):
    def pasted(self) -> str:
        area = self.script("return document.body.appendChild(document.createElement('textarea'))")
        area.send_keys(Keys.CONTROL, "v")
        return self.script("arguments[0].remove(); return arguments[0].value", area)

    def test_each_copy_gives_exactly_its_box(self) -> None:
        """On enough of the sample's pages to meet each way in which a box opens."""
        openings: set[str] = set()
        for page in sorted(sample_report().glob("users/*/index.html"), key=lambda page: -page.stat().st_size):
            texts = [html.unescape(text) for text in re.findall("<pre data-text>(.*?)</pre>", page.read_text(), re.S)]
            if openings.issuperset(text[:3] for text in texts):
                continue
            openings.update(text[:3] for text in texts)
            self.open(page)
            self.unfold()
            for text, button in zip(texts, self.find_all(".fix button"), strict=True):
                button.click()
                self.assertEqual(self.pasted(), text)
        self.assertGreater(len(openings), 5)

    def test_copied_turns_back_to_copy(self) -> None:
        self.open(sample_report() / "users/user31/index.html")
        button = self.find(".fix button")
        # Read in the page, since the label may have turned back before the next command arrives.
        self.script("addEventListener('click', event => { window.label = event.target.textContent })")
        button.click()
        self.assertEqual(self.script("return window.label"), "Copied")
        WebDriverWait(self.browser, 20).until(lambda _: button.text == "Copy")


class Tables(BrowserTest):
    def test_a_user_whose_name_is_a_number_is_found(self) -> None:
        self.open(crowded_report() / "people.html")
        self.find("#users input").send_keys("1")
        self.assertEqual(self.shown_texts(USERS), ["1"])

    def test_figures_are_not_searched_and_no_match_is_said(self) -> None:
        self.open(sample_report() / "people.html")
        self.find("#users input").send_keys("%")
        self.assertEqual(self.shown_texts(USERS), [])
        self.assertRegex(self.find("#users output").text, r"None of \d+ rows match “%”")

    def test_back_brings_the_filter_and_its_rows(self) -> None:
        self.open(sample_report() / "people.html")
        # With this, the page is built anew on Back, as it is whenever the browser has dropped it.
        self.script("addEventListener('unload', () => {})")
        self.find("#users input").send_keys("user31")
        self.find("#users tr:not([hidden]) a").click()
        self.browser.back()
        self.assertEqual(self.find("#users input").get_attribute("value"), "user31")
        self.assertEqual(self.shown_texts(USERS), ["user31"])

    def test_show_all_and_no_script_both_show_every_row(self) -> None:
        self.open(crowded_report() / "people.html")
        self.assertEqual(len(self.shown_texts(USERS)), 20)
        self.find("#users .tools button").click()
        self.assertEqual(len(self.shown_texts(USERS)), 121)
        self.emulate(scripts=False)
        self.open(crowded_report() / "people.html")
        self.assertEqual(self.find_all("#users .tools"), [])
        self.assertEqual(len(self.shown_texts(USERS)), 121)

    def test_names_sort_as_people_count(self) -> None:
        self.open(crowded_report() / "people.html")
        self.find("#users th button").click()
        self.assertEqual(self.shown_texts(USERS), [str(user) for user in range(1, 21)])

    def test_each_column_of_figures_sorts_by_what_it_shows(self) -> None:
        units = {"min": 60, "h": 3600, "d": 86400}
        for page, table in ("people", "#users"), ("findings", "#all"), ("capacity", "section:first-child .queues"):
            self.open(sample_report() / f"{page}.html")
            headings = self.find_all(f"{table} th.n button")
            self.assertNotEqual(headings, [])
            for heading in headings:
                column = self.script("return arguments[0].parentNode.cellIndex", heading) + 1
                for descending in True, False:
                    self.script("arguments[0].click()", heading)
                    cells = [text.replace(",", "").rstrip("%").split() + [""]
                             for text in self.shown_texts(f"{table} td:nth-child({column})") if text != "–"]
                    figures = [float(cell[0]) * units.get(cell[1], 1) for cell in cells]
                    self.assertEqual(figures, sorted(figures, reverse=descending))

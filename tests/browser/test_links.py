"""Every link and every point of a plot goes where it says."""

import re
from pathlib import Path
from urllib.parse import unquote, urlparse

from support import SECTIONS, BrowserTest, crowded_report, pages_of_each_kind, sample_report

# For each point: the user whom it names, and the address that a click on its centre reaches.
HITS = """return [...document.querySelectorAll(".points a")].map(point => {
    point.scrollIntoView({block: "center"});
    const box = point.getBoundingClientRect();
    return [point.title.split(":")[0], document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2).href];
})"""

# The centre of each link, in the pixels of the image under it.
CENTRES = """const image = document.querySelector(".points img");
const frame = image.getBoundingClientRect(), scale = image.getAttribute("width") / frame.width;
return [...document.querySelectorAll(".points a")].map(point => point.getBoundingClientRect())
    .map(box => [(box.x + box.width / 2 - frame.x) * scale, (box.y + box.height / 2 - frame.y) * scale])"""


def path_of(address: str) -> Path:
    return Path(unquote(urlparse(address).path))


def heading_of(address: str) -> str:
    return re.findall("<h1>(.*)</h1>", path_of(address).read_text())[0]


class Links(BrowserTest):
    def test_each_point_opens_its_own_user(self) -> None:
        for report in sample_report(), crowded_report():
            for width in 1280, 320:
                self.emulate(width)
                self.open(report / "index.html")
                hits = self.script(HITS)
                self.assertGreater(len(hits), 50)
                self.assertEqual([user for user, _ in hits], [heading_of(address) for _, address in hits])

    def test_each_link_lies_on_a_point_that_gnuplot_drew(self) -> None:
        self.open(sample_report() / "index.html")
        image = path_of(self.find(".points img").get_attribute("src")).read_text()
        drawn = [(float(x), float(y)) for x, y in
                 re.findall(r"#gpPt\d+' transform='translate\(([\d.]+),([\d.]+)\)", image)]
        centres = self.script(CENTRES)
        self.assertEqual(len(centres), len(drawn))
        for x, y in centres:
            self.assertLess(min(abs(x - a) + abs(y - b) for a, b in drawn), 1)

    def test_a_click_on_a_point_and_on_each_tab(self) -> None:
        self.open(sample_report() / "index.html")
        self.find(".points a[data-user=user31]").click()
        self.assertEqual(self.find("h1").text, "user31")
        self.browser.back()
        for place, section in reversed(list(enumerate(SECTIONS))):
            self.find_all("header nav a")[place].click()
            self.assertEqual(path_of(self.browser.current_url).stem, section)

    def test_an_excused_reason_opens_to_its_users(self) -> None:
        self.open(sample_report() / "index.html")
        self.assertEqual(self.shown_texts("#hours a"), [])
        self.find("#hours details.excused > summary").click()
        self.find("#hours details.excused .cause > summary").click()
        user = self.shown_texts("#hours a")[0]
        self.find("#hours details.excused .cause a").click()
        self.assertEqual(self.find("h1").text, user)

    def test_each_link_and_image_leads_to_what_it_names(self) -> None:
        copies = sorted(sample_report().glob("periods/*.html"))
        self.assertEqual(len(copies), len(SECTIONS))
        for page in pages_of_each_kind() + copies:
            self.open(page)
            self.assertEqual(self.script("return [...document.images].filter(i => !i.naturalWidth).length"), 0)
            for text, address in self.script("return [...document.links].map(a => [a.textContent, a.href])"):
                anchor = urlparse(address).fragment
                target = path_of(address).read_text()
                self.assertTrue(not anchor or f'id="{anchor}"' in target, f"{page}: {address}")
                if text and not anchor and re.search("/(users|groups)/", address):
                    self.assertEqual(heading_of(address), text)

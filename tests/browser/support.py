"""One headless Chromium, and the reports that it is shown, for all the tests of a run."""

import atexit
import email.policy
import functools
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webelement import WebElement

ROOT = Path(__file__).resolve().parents[2]
SECTIONS = ["index", "findings", "people", "capacity", "storage", "data"]
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--hide-scrollbars"]


@functools.cache
def scratch() -> Path:
    folder = tempfile.mkdtemp(prefix="jobaudit-browser-")
    atexit.register(shutil.rmtree, folder)
    return Path(folder)


def write_report(name: str, records: Path) -> Path:
    out = scratch() / name
    subprocess.run([Path(os.environ["BUILD"]) / "jobaudit", "run", "--quiet", records,
                    "--db", out.with_suffix(".db"), "--out", out],
                   env={**os.environ, "TZ": "UTC", "JOBAUDIT_CONFIG": "/dev/null"}, check=True)
    return out


@functools.cache
def sample_report() -> Path:
    return write_report("sample", ROOT / "sample-data/records")


@functools.cache
def crowded_report() -> Path:
    """Users 1 to 120, many with like figures, and one whose names are as long as can be."""
    rows = ["JobID|User|Group|JobName|State|End|ElapsedRaw|AllocCPUS|TotalCPU"]
    for user in range(1, 121):
        hours = 10 + user % 7 * 40
        rows.append(f"{user}|{user}|{user % 3}|solve|COMPLETED|2026-11-20T12:00:00|{hours * 3600}"
                    f"|4|{hours * (1 + user % 4)}:00:00")
    rows.append(f"999|{'w' * 60}|{'g' * 60}|{'n' * 120}|COMPLETED|2026-11-20T12:00:00|360000|1|800:00:00")
    dump = scratch() / "crowded.sacct"
    dump.write_text("\n".join(rows) + "\n")
    return write_report("crowded", dump)


def statement_and_page() -> list[Path]:
    """The HTML of a PI's mail, with every column that it can have, and that group's page."""
    folder = scratch() / "statement"
    folder.mkdir()
    (folder / "map").write_text("group:lab pi@example.org\n")
    (folder / "conf").write_text("[site]\ncurrency = EUR\ncore_hour_price = 0.5\n[mail]\ndomain = example.org\n"
                                 "from = support@example.org\naddress_map = map\nstatements = yes\n")
    (folder / "sacct").write_text(
        "JobID|User|Group|JobName|State|End|ElapsedRaw|AllocCPUS|AllocTRES|TotalCPU\n"
        "1|bioinformatics|lab|fit|COMPLETED|2026-11-20T12:00:00|720000|640|cpu=640,gres/gpu=80|9000:00:00\n")
    for command in ["run", "sacct", "--out", "web"], ["mail", "--out", "mail", "--ignore-gaps"]:
        subprocess.run([Path(os.environ["BUILD"]) / "jobaudit", *command, "--quiet", "--config", "conf",
                        "--db", "db", "--period", "2026-11"], cwd=folder, check=True, capture_output=True)
    message = email.message_from_bytes((folder / "mail/group-lab.eml").read_bytes(), policy=email.policy.default)
    body = message.get_body(("html",)).get_content()
    (folder / "mail.html").write_text(body.replace('src="cid:', 'data-src="cid:'))
    return [folder / "mail.html", folder / "web/groups/lab/index.html"]


def pages_of_each_kind() -> list[Path]:
    """The admins' pages, and the longest user's and group's: of the sample, and with long names."""
    pages = []
    for report, sections in (sample_report(), SECTIONS), (crowded_report(), SECTIONS[:3]):
        pages += [report / f"{section}.html" for section in sections]
        for kind in "users", "groups":
            pages.append(max(report.glob(f"{kind}/*/index.html"), key=lambda page: page.stat().st_size))
    return pages


def program(name: str) -> str:
    path = shutil.which(name)
    if path is None:
        raise SystemExit(f"{name} is not installed: run scripts/install-deps.sh browser")
    return path


@functools.cache
def chromium() -> webdriver.Chrome:
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    # Chromium refuses to start its sandbox as root.
    for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    browser = webdriver.Chrome(service=Service(program("chromedriver")), options=options)
    atexit.register(browser.quit)
    return browser


class BrowserTest(unittest.TestCase):
    maxDiff = None

    def setUp(self) -> None:
        self.browser = chromium()
        self.emulate()

    def tearDown(self) -> None:
        errors = [entry for entry in self.browser.get_log("browser") if entry["level"] == "SEVERE"]
        self.assertEqual(errors, [])

    def emulate(self, width: int = 1280, media: str = "screen", theme: str = "light",
                scripts: bool = True) -> None:
        command = self.browser.execute_cdp_cmd
        command("Emulation.setDeviceMetricsOverride",
                {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False})
        command("Emulation.setEmulatedMedia",
                {"media": media, "features": [{"name": "prefers-color-scheme", "value": theme}]})
        command("Emulation.setScriptExecutionDisabled", {"value": not scripts})

    def open(self, page: Path) -> None:
        """As on a first visit: opening the same address again would keep its filters."""
        self.script("history.replaceState(null, '')")
        self.browser.get(page.as_uri())

    def script(self, source: str, *arguments: Any) -> Any:
        return self.browser.execute_script(source, *arguments)

    def find(self, selector: str) -> WebElement:
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def find_all(self, selector: str) -> list[WebElement]:
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def shown_texts(self, selector: str) -> list[str]:
        """The first line of each such element that is on show."""
        return self.script("""return [...document.querySelectorAll(arguments[0])]
            .filter(element => element.checkVisibility()).map(element => element.innerText.split("\\n")[0].trim())""", selector)

    def unfold(self) -> None:
        self.script("document.querySelectorAll('details').forEach(details => { details.open = true })")

"""Real Firefox and WebKit, which is Safari's engine. Playwright drives only builds of its own."""

import os
import subprocess
from contextlib import contextmanager

from selenium import webdriver
from selenium.common.exceptions import WebDriverException
from selenium.webdriver.support.wait import WebDriverWait

from tests.support.needs import FIREFOX, GECKODRIVER, WEBKIT_DRIVER
from tests.support.server import PATIENCE

_NOTE_ERRORS = """
window.errors = [];
addEventListener("error", (event) => errors.push(event.message));
addEventListener("unhandledrejection", (event) => errors.push(String(event.reason)));
"""


class Browser:
    """Each step waits until it can be done."""

    def __init__(self, driver):
        self.driver = driver

    def open(self, url):
        self.driver.get(url)

    def note_errors(self):
        self.driver.execute_script(_NOTE_ERRORS)

    def errors(self):
        return self.driver.execute_script("return errors")

    def find(self, selector):
        return self._until(lambda: (found := self._element(selector)).is_displayed() and found)

    def click(self, selector):
        def click():
            element = self._element(selector)
            self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
            element.click()
            return True

        self._until(click)

    def wait_for_text(self, selector, text):
        self._until(lambda: text in self._element(selector).text)

    def _element(self, selector):
        return self.driver.find_element("css selector", selector)

    def _until(self, step):
        wait = WebDriverWait(self.driver, PATIENCE, 0.1, [WebDriverException])
        return wait.until(lambda _driver: step())


@contextmanager
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = FIREFOX
    options.add_argument("--headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(GECKODRIVER)) as driver:
        yield Browser(driver)


@contextmanager
def webkit():
    """It has no headless mode, so it gets a virtual screen."""
    virtual_screen = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x1000x24", "-nolisten", "tcp"]
    with subprocess.Popen(virtual_screen, stdout=subprocess.PIPE, text=True) as screen:
        try:
            environment = os.environ | {"DISPLAY": f":{screen.stdout.readline().strip()}"}
            service = webdriver.WebKitGTKService(WEBKIT_DRIVER, env=environment)
            with webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service) as driver:
                yield Browser(driver)
        finally:
            screen.terminate()

"""Headless Chromium, used as a person would. All tests share one."""

import atexit
import os
import shutil
from functools import cache

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

MARKUP = "</script></template><img src=x onerror=\"document.title='run'\"><!--<b>$script"
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --lang=en --window-size=1366,768"
)


@cache
def chromium():
    binary = shutil.which("chromium") or shutil.which("chromium-browser")
    driver = shutil.which("chromedriver")
    if not (binary and driver):
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = binary
    for flag in FLAGS.split() + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    browser = webdriver.Chrome(options, webdriver.ChromeService(driver))
    atexit.register(browser.quit)
    return browser


class Tab:
    """Each action waits until the page has had its answer from the books."""

    def __init__(self, address):
        self.browser = chromium()
        self.browser.get(address)
        self.settle()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.browser.get("about:blank")
        logged = self.browser.get_log("browser")
        assert [
            one for one in logged if one["level"] == "SEVERE" and one["source"] != "network"
        ] == []

    def __getitem__(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def value(self, field):
        return self[f"#{field}"].get_property("value")

    @property
    def focused(self):
        return self.browser.switch_to.active_element.get_attribute("id")

    def wait_for(self, condition):
        WebDriverWait(self.browser, 60, 0.02).until(lambda _: condition())

    def settle(self):
        is_busy = "return typeof desk !== 'undefined' && Boolean(desk.waiting || desk.learning)"
        self.wait_for(lambda: not self.browser.execute_script(is_busy))

    def press(self, *keys):
        self.browser.switch_to.active_element.send_keys(*keys)
        self.settle()

    def control(self, key):
        self.press(Keys.CONTROL, key)

    def retype(self, field, *keys):
        self[f"#{field}"].send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.DELETE, *keys)
        self.settle()

    def click_at(self, across, down):
        """Click on the first page, at shares of its width and height."""
        sheet = self[".sheet"]
        offset = (across - 0.5) * sheet.rect["width"], (down - 0.5) * sheet.rect["height"]
        ActionChains(self.browser).move_to_element_with_offset(sheet, *offset).click().perform()
        self.settle()

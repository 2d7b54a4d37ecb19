"""Uses the page of ftrace_page as a reader does: by pointer and keys, and by what is on the screen."""

from urllib.parse import parse_qsl, urlsplit

from selenium.webdriver import ActionChains
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.common.by import By

from support import one

PLACE = """
const [name, ts] = arguments, plot = document.getElementById("plot").getBoundingClientRect();
const label = [...document.querySelectorAll("#labels > :not(.heading) span")].find((s) => s.textContent === name);
return [plot.x + (plot.width * (ts - view.from)) / (view.to - view.from), label.parentNode.getBoundingClientRect().y];
"""
PIXELS = """
const [x, y] = arguments, plot = document.getElementById("plot"), box = plot.getBoundingClientRect();
const copy = new OffscreenCanvas(8, 1).getContext("2d");
copy.drawImage(plot, Math.round(box.x - x), Math.round(box.y - y));
return [...new Uint32Array(copy.getImageData(0, 0, 8, 1).data.buffer)];
"""


class Reader:
    def __init__(self, browser, file):
        self.browser, self.file = browser, file

    def open(self, db, width=1200, height=700, scheme="light"):
        """Opens the page of a connection's current trace."""
        self.file.write_bytes(one(db, "SELECT CAST(ftrace_page() AS BLOB)"))
        bounds = "SELECT value / 1e9 FROM trace_info WHERE name = ?"
        self.whole = one(db, bounds, "start_ts"), one(db, bounds, "end_ts")
        screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        self.visit(self.file.as_uri())

    def visit(self, address):
        self.browser.get("about:blank")
        self.browser.get(address)
        self.settle()

    def settle(self):
        self.browser.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def text(self, selector):
        """Only what is shown."""
        return " ".join(self.find(selector).text.split())

    def press(self, button):
        """Clicks the first button that is shown and whose text starts so."""
        found = self.browser.find_elements(By.XPATH, f"//button[starts-with(., '{button}')]")
        next(element for element in found if element.is_displayed()).click()
        self.settle()

    def actions(self):
        return ActionChains(self.browser, duration=0)

    def type(self, *keys):
        self.actions().send_keys(*keys).perform()
        self.settle()

    def tracks(self):
        script = "return [...document.querySelectorAll('#labels span')].map(span => span.textContent)"
        return self.browser.execute_script(script)

    def address(self):
        """The address follows the view after a pause, during which the page's timer is the first to be due."""
        self.browser.execute_async_script("setTimeout(arguments[0], ADDRESS_PAUSE_MS)")
        return self.browser.current_url

    def interval(self):
        """The view's start and end, in seconds."""
        parts = dict(parse_qsl(urlsplit(self.address()).fragment))
        return (float(parts["from"]), float(parts["to"])) if "from" in parts else self.whole

    def place(self, track, seconds, level=0):
        """The point of the window at which a track's state, or its slice of some level, has that time."""
        x, top = self.browser.execute_script(PLACE, track, (seconds - self.whole[0]) * 1e9)
        return round(x), round(top + 10 + 17 * level)

    def point(self, place):
        actions = self.actions()
        actions.w3c_actions.pointer_action.move_to_location(*place)
        actions.perform()

    def hover(self, place):
        self.point(place)
        return self.text("#tooltip")

    def choose(self, place):
        self.point(place)
        self.actions().click().perform()
        self.settle()
        return self.text("#details")

    def turn_wheel(self, place, pixels):
        self.actions().scroll_from_origin(ScrollOrigin.from_viewport(*place), 0, pixels).perform()
        self.settle()

    def drag(self, place, pixels):
        self.point(place)
        self.actions().click_and_hold().move_by_offset(pixels, 0).release().perform()
        self.settle()

    def colours(self, place):
        """Those of the eight pixels to the right."""
        return set(self.browser.execute_script(PIXELS, *place))

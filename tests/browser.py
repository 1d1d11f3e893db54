"""Headless Chromium, driven through the DevTools protocol on a pipe.

with Browser() as browser:
    browser.open(path)
    browser.press("ArrowRight")
    browser.text("#title")
"""

import base64
import json
import os
import select
import subprocess
import tempfile

_FLAGS = (
    "--headless",
    "--remote-debugging-pipe",
    "--no-sandbox",  # containers give it no namespaces, and it opens only pages that we wrote
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--hide-scrollbars",
)
_PATIENCE = 120  # seconds
_SHIFT = 8


class Browser:
    def __init__(self):
        self._profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        # Chromium reads commands from descriptor 3 and answers on 4.
        redirect = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh"]
        command = [*redirect, "chromium", *_FLAGS, f"--user-data-dir={self._profile.name}"]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._received = b""
        self._events = []
        self._number = 0
        self._session = {}
        target = self.send("Target.createTarget", url="about:blank")
        self._session = self.send("Target.attachToTarget", **target, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.send(f"{domain}.enable")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.communicate(timeout=_PATIENCE)  # it leaves when its pipe is closed
        self._profile.cleanup()

    def _receive(self):
        pipe = self._process.stdout
        while b"\0" not in self._received:
            data = select.select([pipe], [], [], _PATIENCE)[0] and os.read(pipe.fileno(), 1 << 20)
            if not data:
                raise RuntimeError("Chromium does not answer")
            self._received += data
        text, _, self._received = self._received.partition(b"\0")
        message = json.loads(text)
        if "method" in message:
            self._events.append(message)
        return message

    def send(self, method, **parameters):
        self._number += 1
        request = {"id": self._number, "method": method, "params": parameters, **self._session}
        self._process.stdin.write(json.dumps(request).encode() + b"\0")
        self._process.stdin.flush()
        while (message := self._receive()).get("id") != self._number:
            pass
        if "error" in message:
            raise RuntimeError(f"{method}: {message['error']}")
        return message["result"]

    def _seen(self, method):
        return [event["params"] for event in self._events if event["method"] == method]

    def open(self, path, fragment="", size=(1440, 900), scheme="light", scale=1):
        width, height = size
        self.send(
            "Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=scale, mobile=False
        )
        self.send("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        for url in ("about:blank", path.resolve().as_uri() + fragment):
            self._events.clear()
            self.send("Page.navigate", url=url)
            while not self._seen("Page.loadEventFired"):
                self._receive()
        self.settle()

    def evaluate(self, expression):
        answer = self.send("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        if "exceptionDetails" in answer:
            raise RuntimeError(f"{expression}: {answer['exceptionDetails']}")
        return answer["result"].get("value")

    def settle(self):
        self.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done))))")

    def texts(self, selector):
        return self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].map(node => node.textContent)")

    def text(self, selector):
        (text,) = self.texts(selector)
        return text

    def press(self, key, shift=False):
        for kind in ("keyDown", "keyUp"):
            self.send("Input.dispatchKeyEvent", type=kind, key=key, modifiers=_SHIFT * shift)
        self.settle()

    def drag(self, selector, *fractions):
        """Presses the mouse at the first fraction of an element's width, and lets go at the last."""
        box = self.evaluate(
            f"(node => (node.scrollIntoView({{block: 'nearest'}}), node.getBoundingClientRect().toJSON()))"
            f"(document.querySelector({json.dumps(selector)}))"
        )
        moves = [("mousePressed", fractions[0]), *(("mouseMoved", f) for f in fractions[1:])]
        for kind, fraction in (*moves, ("mouseReleased", fractions[-1])):
            x, y = box["x"] + fraction * box["width"], box["y"] + box["height"] / 2
            self.send("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)
        self.settle()

    def click(self, selector):
        self.drag(selector, 0.5)

    def screenshot(self):
        return base64.b64decode(self.send("Page.captureScreenshot")["data"])

    @property
    def complaints(self):
        """All that reached the console since the page was opened."""
        self.settle()
        kinds = ("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded")
        return [complaint for kind in kinds for complaint in self._seen(kind)]

    @property
    def requests(self):
        urls = (event["request"]["url"] for event in self._seen("Network.requestWillBeSent"))
        return [url for url in urls if not url.startswith("data:")]

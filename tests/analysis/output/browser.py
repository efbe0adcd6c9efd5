"""Drives headless Chromium through its DevTools pipe, with real mouse and key events."""
import contextlib
import json
import os
import subprocess
from pathlib import Path
from typing import Any, Iterator

from harness import started

CONTROL = 2
ARGUMENTS = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
             "--no-first-run", "--disable-background-networking", "--disable-component-update",
             "--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe"]


class Page:
    def __init__(self, process: subprocess.Popen) -> None:
        self.process = process
        self.received = b""
        self.serial = 0
        self.events: list[dict[str, Any]] = []
        self.session: dict[str, str] = {}
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.resize(1280, 1000)

    def receive(self) -> dict[str, Any]:
        while b"\0" not in self.received:
            chunk = os.read(self.process.stdout.fileno(), 1 << 20)
            assert chunk, "Chromium has ended"
            self.received += chunk
        text, _, self.received = self.received.partition(b"\0")
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method: str, **params: Any) -> dict[str, Any]:
        self.serial += 1
        request = {"id": self.serial, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request) + "\0")
        self.process.stdin.flush()
        while (message := self.receive()).get("id") != self.serial:
            pass
        assert "error" not in message, message
        return message["result"]

    def reported(self, method: str) -> list[dict[str, Any]]:
        return [event["params"] for event in self.events if event["method"] == method]

    def resize(self, width: int, height: int) -> None:
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=False)

    def open(self, path: Path) -> None:
        self.events.clear()
        self.call("Page.navigate", url=path.resolve().as_uri())
        while not self.reported("Page.loadEventFired"):
            self.receive()
        self.settle()

    def evaluate(self, expression: str) -> Any:
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True,
                           awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def settle(self) -> None:
        """Waits until what the last input asked for is drawn."""
        self.evaluate("(async () => { for (const _ of 'abc') await new Promise(requestAnimationFrame) })()")

    def problems(self) -> list[dict[str, Any]]:
        """Script errors, refusals by the page's policy, and requests for anything but the page."""
        requests = [request for request in self.reported("Network.requestWillBeSent")[1:]
                    if not request["request"]["url"].startswith("data:")]
        # That advice is about the tests' own reading of pixels.
        entries = [each for each in self.reported("Log.entryAdded") if "getImageData" not in each["entry"]["text"]]
        return [*self.reported("Runtime.exceptionThrown"), *entries, *requests]

    def texts(self, selector: str) -> list[str]:
        return self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].map((node) => node.textContent)")

    def point(self, selector: str, across: float = 0.5) -> dict[str, float]:
        """Scrolls to the element, and gives a point that far across it."""
        node = f"document.querySelector({json.dumps(selector)})"
        self.evaluate(f"{node}.scrollIntoView({{block: 'center'}})")
        self.settle()
        box = self.evaluate(f"{node}.getBoundingClientRect().toJSON()")
        return {"x": box["x"] + across * box["width"], "y": box["y"] + box["height"] / 2}

    def mouse(self, kind: str, point: dict[str, float], **params: Any) -> None:
        self.call("Input.dispatchMouseEvent", type=kind, **point, **params)

    def drag(self, selector: str, start: float, end: float) -> None:
        first, last = self.point(selector, start), self.point(selector, end)
        self.mouse("mousePressed", first, button="left", clickCount=1)
        self.mouse("mouseMoved", last, button="left")
        self.mouse("mouseReleased", last, button="left", clickCount=1)
        self.settle()

    def click(self, selector: str, across: float = 0.5) -> None:
        self.drag(selector, across, across)

    def press(self, key: str) -> None:
        codes = {"Tab": {"windowsVirtualKeyCode": 9}, "Enter": {"windowsVirtualKeyCode": 13, "text": "\r"}}
        self.call("Input.dispatchKeyEvent", type="keyDown", key=key, **codes.get(key, {}))
        self.settle()


@contextlib.contextmanager
def browser(folder: Path) -> Iterator[Page]:
    """Chromium reads commands on descriptor 3 and answers on 4."""
    shell = 'exec timeout 600 chromium "$@" 3<&0 4>&1 </dev/null >/dev/null'
    with started("sh", "-c", shell, "sh", *ARGUMENTS, f"--user-data-dir={folder}",
                 env={"HOME": folder, "TMPDIR": folder}, stderr=subprocess.DEVNULL) as process:
        yield Page(process)

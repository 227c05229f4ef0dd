"""The student's screens: `python -m benchmarks.screens [--hints HINTS] [--lesson SLUG] [--frames]`.

For each lesson and role it prints the fullest decision screen on a phone of 390 × 700, in English
and in Danish, and the share of the time with nothing to do. With `--frames` it prints the
picture's frame rate, with Chromium's CPU slowed four times.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.idle import idle_shares
from tests.support.browser import DESKTOP, chromium, move, play_alone, read_briefing, sign_in
from tests.support.lessons import LESSONS
from tests.support.screens import SMALL_PHONE, decision_screens, roles_in
from tests.support.server import Server

CPU_SLOWDOWN = 4
REPEATS = 5

# Frames a second for as long as the picture runs, or for five seconds of a live game.
_FRAME_RATE = """async () => {
  const nextFrame = () => new Promise(requestAnimationFrame);
  const isRunning = () => document.querySelector(".picture.running");
  while (!isRunning()) await nextFrame();
  const start = performance.now();
  let frames = 0;
  for (; isRunning() && performance.now() < start + 5000; frames++) await nextFrame();
  return (1000 * frames) / (performance.now() - start);
}"""


def print_screens(server, browser, slugs, hints):
    pages = [
        browser.new_context(**SMALL_PHONE, locale=locale, reduced_motion="reduce").new_page()
        for locale in ("en-GB", "da-DK")
    ]
    teachers = [sign_in(page, server) for page in pages]
    print(f"{'':27}{'words':>10}{'numbers':>10}{'height':>10}{'idle':>7}  with no predictions")
    for slug in slugs:
        idle, before = (idle_shares(LESSONS[slug], with_predictions=on) for on in (True, False))
        for role in roles_in(slug):
            languages = [
                decision_screens(page, server, teacher, slug, role, hints)
                for page, teacher in zip(pages, teachers, strict=True)
            ]
            most = (
                "/".join(str(max(getattr(each, key) for each in own)) for own in languages)
                for key in ("words", "numbers", "height")
            )
            shares = f"{idle[role]:7.0%}{before[role]:7.0%}" if role in idle else ""
            print(f"{slug:23}{role:4}{''.join(f'{each:>10}' for each in most)}{shares}", flush=True)


def frame_rate(server, browser, device, slug, workers):
    with browser.new_context(**device) as context:
        page = context.new_page()
        play_alone(page, server, slug, "A")
        read_briefing(page)
        page.wait_for_function("() => window.Plotly")
        session = context.new_cdp_session(page)
        session.send("Emulation.setCPUThrottlingRate", {"rate": CPU_SLOWDOWN})
        if LESSONS[slug].rules.live:
            page.wait_for_timeout(4000)
            page.locator(f".starts [data-workers='{workers}']").click()
        else:
            move(page, f"run:{workers}")
        return page.evaluate(_FRAME_RATE)


def print_frame_rates(server, browser):
    cases = [
        ("no-punishment", 4),
        ("open-server", 96),
        ("nice-loophole", 6720),
        ("live-server", 96),
    ]
    for name, device in (("phone", SMALL_PHONE | {"device_scale_factor": 2}), ("desktop", DESKTOP)):
        for slug, workers in cases:
            rates = [frame_rate(server, browser, device, slug, workers) for _time in range(REPEATS)]
            figures = f"median {median(rates):.0f}, lowest {min(rates):.0f} frames a second"
            print(f"{name:8}{slug:15}{workers:5} workers: {figures}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hints", default="effects", choices=["none", "effects", "points"])
    parser.add_argument("--lesson", choices=LESSONS)
    parser.add_argument("--frames", action="store_true")
    asked = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder)) as server,
        chromium() as browser,
    ):
        if asked.frames:
            print_frame_rates(server, browser)
        else:
            print_screens(server, browser, [asked.lesson] if asked.lesson else LESSONS, asked.hints)


if __name__ == "__main__":
    main()

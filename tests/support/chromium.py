"""The system's Chromium, kept off the network."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
OFFLINE = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}

needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH")


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        options = {"args": ["--disable-gpu", *OFFLINE], "chromium_sandbox": os.geteuid() != 0}
        yield playwright.chromium.launch(executable_path=CHROMIUM, **options)

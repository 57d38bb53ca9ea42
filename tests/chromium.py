"""Find the browsers for the tests. `python -m tests.chromium` installs those that are missing."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

SHELL = "chromium-headless-shell"  # the same engine without a window to build for each profile
NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
MAC_CHROME = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"


def find_chromium(*preferred):
    """CHROMIUM names the program. None leaves the choice to Playwright, which has its own copy."""
    candidates = (os.environ.get("CHROMIUM", ""), *preferred, *NAMES, MAC_CHROME)
    return next(filter(None, map(shutil.which, candidates)), None)


def find_firefox():
    return next(filter(None, map(shutil.which, ("firefox-esr", "firefox"))), None)


def install():
    has_apt = shutil.which("apt-get") and Path("/etc/debian_version").exists() and os.geteuid() == 0
    if has_apt and not (find_chromium() and shutil.which(SHELL) and find_firefox()):
        quiet = {"env": os.environ | {"DEBIAN_FRONTEND": "noninteractive"}, "check": False}
        subprocess.run(["apt-get", "update", "-qq"], **quiet)
        packages = [
            "--no-install-recommends",
            "chromium",
            SHELL,
            "firefox-esr",
            "fonts-liberation",
            "fonts-ipafont-gothic",
        ]
        subprocess.run(["apt-get", "install", "-qq", *packages], stdout=subprocess.DEVNULL, **quiet)
    if not find_chromium():
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)


if __name__ == "__main__":
    install()

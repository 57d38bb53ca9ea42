"""The store's folder, and the secret in it that makes a browser its owner's.

As in Jupyter, only the secret counts. Where a request comes from never does: behind a proxy,
every visitor comes from 127.0.0.1.
"""

import hmac
import os
import re
import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import platformdirs

SECRET_FILE = "owner-secret"
LINK_PARAMETER = "token"


def home_folder() -> Path:
    home = os.environ.get("GATVIZ_HOME") or platformdirs.user_data_dir("gatviz", appauthor=False)
    return Path(home).expanduser()


@dataclass(frozen=True)
class OwnerSecret:
    token: str

    def _derived(self, purpose: str) -> str:
        return hmac.new(self.token.encode(), purpose.encode(), "sha256").hexdigest()

    @property
    def cookie_name(self) -> str:
        """Each store has its own, since a host's cookies are shared by all its ports."""
        return f"gatviz_owner_{self._derived('name')[:8]}"

    @property
    def cookie_value(self) -> str:
        return self._derived("value")

    def is_token(self, given: str) -> bool:
        return hmac.compare_digest(given.encode(), self.token.encode())

    def is_among(self, cookies: Mapping[str, str]) -> bool:
        given = str(cookies.get(self.cookie_name, ""))
        return hmac.compare_digest(given.encode(), self.cookie_value.encode())


@cache
def owner_secret() -> OwnerSecret:
    """The folder's. If the folder cannot keep one, the secret lasts as long as this server."""
    path = home_folder() / SECRET_FILE
    fresh = secrets.token_hex(24)
    with suppress(OSError):  # usually because it exists
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        with os.fdopen(descriptor, "w") as file:
            file.write(fresh)
    with suppress(OSError, UnicodeError):
        kept = path.read_text("ascii").strip()
        if re.fullmatch("[0-9a-f]{48}", kept):
            return OwnerSecret(kept)
    return OwnerSecret(fresh)

"""The web process of a test's workspace."""

import httpx

from nightdesk.servers.web_address import TOKEN_FILE, kept_port
from nightdesk.web import passes
from tests.support.home import until


class Site:
    """Waits for the one that `web` or `serve` has started. `http` sends the token, and `stranger` does not."""

    def __init__(self, home):
        self.home = home
        self.url = until(self._answering)
        self.token = home.settings.get("NIGHTDESK_WEB_TOKEN") or (home.root / TOKEN_FILE).read_text()
        self.stranger = httpx.Client(base_url=self.url, timeout=90, trust_env=False)
        self.http = httpx.Client(
            base_url=self.url, timeout=90, trust_env=False, headers={"Authorization": f"Bearer {self.token}"}
        )

    def _answering(self):
        url = f"http://127.0.0.1:{kept_port(self.home.root) or 0}"
        try:
            return httpx.get(f"{url}/health", trust_env=False).is_success and url
        except httpx.TransportError:
            return None

    def sign_in_address(self):
        """It works once."""
        return passes.sign_in_address(self.home.root, self.url, self.token, 600)

    def close(self):
        self.http.close()
        self.stranger.close()

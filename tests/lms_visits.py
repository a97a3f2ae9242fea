"""Ways to visit the service through the loopback LMS."""

import html
import re

import requests

CONFIG = """
service:
  url: {tool}
  platforms:
    lms:
      issuer: {lms}
      client_id: client
      deployments: [deployment]
      auth_url: {lms}/auth
      token_url: {lms}/token
      keys_url: {lms}/jwks
"""
RIGHT, WRONG = "def f(x): return 2 * x", "def f(x): return 0"


def state(lms):
    return requests.get(f"{lms}/state", timeout=60).json()


def change(lms, **facts):
    requests.post(f"{lms}/state", json=facts, timeout=60).raise_for_status()


class Visitor:
    """A browser by hand, which can misbehave."""

    def __init__(self, service, lms, blocks_cookies=False, **who):
        self._service, self.cookies, self.blocks_cookies = service, {}, blocks_cookies
        frame = requests.get(f"{lms}/course", params=who, timeout=60).text
        self.log_in(html.unescape(re.search('src="(.*?)"', frame)[1]).removeprefix(service.url))

    def log_in(self, path):
        self.login = self.request("GET", self.request("GET", path).headers["Location"])
        if self.login.is_redirect:
            form = requests.get(self.login.headers["Location"], timeout=60).text
            self.form = dict(re.findall('name="(.*?)" value="(.*?)"', form))

    def request(self, method, path, **options):
        answer = requests.request(
            method,
            self._service.url + path,
            cookies=self.cookies,
            allow_redirects=False,
            timeout=60,
            **options,
        )
        self.cookies |= {} if self.blocks_cookies else dict(answer.cookies)
        return answer

    def launch(self):
        answer = self.request("POST", "/lti/launch", data=self.form)
        self.home = answer.headers.get("Location")
        return answer

    def page(self, path=""):
        return self.request("GET", self.home + path).text

    def fields(self):
        return dict(re.findall('type="hidden" name="(.*?)" value="(.*?)"', self.page()))

    def press(self, action, **fields):
        return self.request("POST", self.home + action, data=self.fields() | fields)

    def hand_in(self, source):
        """Gives the result."""
        return self._service.result(self.upload(source).headers["Location"].rpartition("/")[2])

    def upload(self, source, **fields):
        return self.request(
            "POST", f"{self.home}submissions", data=self.fields() | fields, files={"file": ("a.py", source)}
        )


def launched(service, lms, **who):
    visitor = Visitor(service, lms, **who)
    assert visitor.launch().status_code == 303
    return visitor

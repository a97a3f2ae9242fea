"""A loopback LMS for the LTI tests. Open edX's lti-consumer-xblock makes and checks its tokens.

That library needs an environment of its own (`make lti-platform`). Its score endpoint needs a whole
Open edX, so the rules for scores are enforced here. Usage: platform_server.py PORT TOOL_URL
"""

import json
import sys
from datetime import datetime
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from django.conf import settings

PORT, TOOL = int(sys.argv[1]), sys.argv[2]
HOME = f"http://127.0.0.1:{PORT}"
SCORE_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
state = {"up": True, "scores": [], "links": [], "turned_away": 0, "canvas": {}}


def new_key():
    return (
        rsa.generate_private_key(65537, 2048)
        .private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        .decode()
    )


def consumer(key=None):
    from lti_consumer.lti_1p3.consumer import LtiAdvantageConsumer

    launch = f"{TOOL}/lti/launch"
    found = LtiAdvantageConsumer(
        HOME,
        f"{TOOL}/lti/login",
        launch,
        "client",
        "deployment",
        key or KEY,
        "kid",
        [launch],
        None,
        f"{TOOL}/lti/jwks",
    )
    found.enable_deep_linking(launch, f"{HOME}/chosen")
    return found


def login_url(query):
    """The hint carries who logs in, where a real LMS would have a session."""
    from lti_consumer.data import Lti1p3LaunchData

    kind = "LtiDeepLinkingRequest" if "choose" in query else "LtiResourceLinkRequest"
    return consumer().prepare_preflight_url(
        Lti1p3LaunchData(json.dumps(query), "student", "config", "link", message_type=kind)
    )


def launch_form(query):
    who = json.loads(query["login_hint"])
    platform, course = consumer(STRANGERS_KEY if "forged" in who else None), who.get("course", "course")
    platform.set_user_data(who["user"], who.get("role", "student"), who["user"].title())
    platform.set_resource_link_claim("link")
    platform.set_context_claim(course)
    platform.set_custom_parameters(state["links"][-1]["custom"] if state["links"] else {"assignment": "week"})
    if "no_column" not in who:
        platform.enable_ags(f"{HOME}/items", f"{HOME}/items/{course}?type=1")
    platform.deployment_id = who.get("deployment", "deployment")
    form = platform.generate_launch_request(query)
    if "expired" in who:
        claims = jwt.decode(form["id_token"], options={"verify_signature": False})
        form["id_token"] = platform.key_handler.encode_and_sign(claims, expiration=-60)
    inputs = "".join(
        f'<input type="hidden" name="{name}" value="{escape(value)}">' for name, value in form.items()
    )
    return f'<form method="post" action="{query["redirect_uri"]}">{inputs}</form><script>document.forms[0].submit()</script>'


def take_score(path, headers, score):
    def second(score):
        return int(datetime.fromisoformat(score["timestamp"]).timestamp())

    if not consumer().check_token(headers["Authorization"].removeprefix("Bearer "), [SCORE_SCOPE]):
        return 403
    if headers["Content-Type"] != "application/vnd.ims.lis.v1.score+json" or not path.endswith(
        "/scores?type=1"
    ):
        return 400
    if any(old["userId"] == score["userId"] and second(old) >= second(score) for old in state["scores"]):
        return 409
    state["scores"].append(score)
    # Canvas counts attempts, and with `prioritize_non_tool_grade` keeps any score, the tool's own too.
    extension = score.get("https://canvas.instructure.com/lti/submission", {})
    cell = state["canvas"].setdefault(score["userId"], {"attempts": 0, "score": None})
    cell["attempts"] += extension.get("new_submission", True)
    if cell["score"] is None or not extension.get("prioritize_non_tool_grade"):
        cell["score"] = score["scoreGiven"]
    return 200


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        if url.path == "/course":
            self.answer(f'<iframe width="900" height="900" src="{escape(login_url(query))}"></iframe>')
        elif url.path == "/auth":
            self.answer(launch_form(query))
        elif url.path == "/jwks":
            self.answer(json.dumps(consumer().get_public_keyset()))
        else:
            state["up"] = {"/up": True, "/down": False}.get(url.path, state["up"])
            self.answer(json.dumps(state))

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        if not state["up"]:
            state["turned_away"] += 1
            self.answer("", 503)
        elif self.path == "/token":
            self.answer(json.dumps(consumer().access_token(dict(parse_qsl(body)))))
        elif self.path == "/chosen":
            state["links"] += consumer().check_and_decode_deep_linking_token(dict(parse_qsl(body))["JWT"])
            self.answer("Linked")
        else:
            self.answer("", take_score(self.path, self.headers, json.loads(body)))

    def answer(self, text, status=200):
        self.send_response(status)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    settings.configure(PLATFORM_NAME="Test platform", SECRET_KEY="test")
    KEY, STRANGERS_KEY = new_key(), new_key()
    with ThreadingHTTPServer(("127.0.0.1", PORT), Handler) as server:
        server.serve_forever()

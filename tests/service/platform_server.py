"""A loopback LMS for the LTI tests. Open edX's lti-consumer-xblock makes and checks its tokens.

That library needs an environment of its own (`make lti-platform`). Its services need a whole
Open edX, so they are written out here, each as strict as Canvas or Moodle. Usage: platform_server.py PORT TOOL_URL
"""

import json
import sys
import uuid
from datetime import datetime
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from django.conf import settings

PORT, TOOL = int(sys.argv[1]), sys.argv[2]
HOME = f"http://127.0.0.1:{PORT}"
SCORE_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
RESULT_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/result.readonly"
MEMBERS_SCOPE = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
TOOL_CLAIM = "https://purl.imsglobal.org/spec/lti-tool-configuration"
# A test reads this at `/state`, and changes it by posting there.
state = {
    "up": True,
    "scores": [],
    "links": [],
    "turned_away": 0,
    "canvas": {},  # each student's cell
    "overridden": [],  # whose cell ignores the scores that it accepts, as on Moodle
    "refuses": {},  # whose scores get which status
    "loses_answers": 0,
    "shows_results": True,
    "members": None,
    "registrations": [],
}
used_hints = set()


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
        Lti1p3LaunchData(
            json.dumps(query | {"hint": uuid.uuid4().hex}), "student", "config", "link", message_type=kind
        )
    )


def launch_form(query):
    who = json.loads(query["login_hint"])
    if who["hint"] in used_hints:  # Canvas
        return "launch_no_longer_valid"
    used_hints.add(who["hint"])
    platform, course = consumer(STRANGERS_KEY if "forged" in who else None), who.get("course", "course")
    platform.set_user_data(who["user"], who.get("role", "student"), who["user"].title())
    platform.set_resource_link_claim("link")
    platform.set_context_claim(course)
    custom = {"assignment": who.get("assignment", "week")}
    platform.set_custom_parameters(state["links"][-1]["custom"] if state["links"] else custom)
    if "no_column" not in who:
        platform.enable_ags(f"{HOME}/items", f"{HOME}/items/{who.get('column', course)}?type=1")
    if state["members"] is not None:
        platform.enable_nrps(f"{HOME}/members?page=0")
    platform.deployment_id = who.get("deployment", "deployment")
    form = platform.generate_launch_request(query)
    if "expired" in who:
        claims = jwt.decode(form["id_token"], options={"verify_signature": False})
        form["id_token"] = platform.key_handler.encode_and_sign(claims, expiration=-60)
    if "test_student" in who:
        claims = jwt.decode(form["id_token"], options={"verify_signature": False})
        claims["https://purl.imsglobal.org/spec/lti/claim/roles"].append(
            "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"
        )
        form["id_token"] = platform.key_handler.encode_and_sign(claims, expiration=300)
    inputs = "".join(
        f'<input type="hidden" name="{name}" value="{escape(value)}">' for name, value in form.items()
    )
    return f'<form method="post" action="{query["redirect_uri"]}">{inputs}</form><script>document.forms[0].submit()</script>'


def is_allowed(headers, scope):
    return consumer().check_token(headers["Authorization"].removeprefix("Bearer "), [scope])


def results(query):
    cells = [
        (user, cell)
        for user, cell in state["canvas"].items()
        if user == query.get("user_id", user) and cell["score"] is not None
    ]
    # Moodle gives a score in the column's own points.
    return [{"userId": user, "resultScore": 10 * cell["score"], "resultMaximum": 100} for user, cell in cells]


def register(tool):
    """Requires what Moodle's and Canvas's registration endpoints require between them."""
    lti = tool[TOOL_CLAIM]
    assert (tool["application_type"], tool["token_endpoint_auth_method"]) == ("web", "private_key_jwt")
    assert tool["response_types"] == ["id_token"] and {*tool["grant_types"]} == {
        "client_credentials",
        "implicit",
    }
    assert (tool["initiate_login_uri"], tool["jwks_uri"]) == (f"{TOOL}/lti/login", f"{TOOL}/lti/jwks")
    assert tool["redirect_uris"] == [lti["target_link_uri"]] == [f"{TOOL}/lti/launch"]
    assert tool["client_name"] and lti["domain"] == urlsplit(TOOL).netloc and "name" in lti["claims"]
    assert {*tool["scope"].split(" ")} == {SCORE_SCOPE, RESULT_SCOPE, MEMBERS_SCOPE}
    assert [message["type"] for message in lti["messages"]] == ["LtiDeepLinkingRequest"]
    state["registrations"].append(tool)
    return tool | {"client_id": "client"}


def take_score(path, headers, score):
    def second(score):
        return int(datetime.fromisoformat(score["timestamp"]).timestamp())

    if not is_allowed(headers, SCORE_SCOPE):
        return 403
    if score["userId"] in state["refuses"]:
        state["turned_away"] += 1
        return state["refuses"][score["userId"]]
    if headers["Content-Type"] != "application/vnd.ims.lis.v1.score+json" or not path.endswith(
        "/scores?type=1"
    ):
        return 400
    if any(old["userId"] == score["userId"] and second(old) >= second(score) for old in state["scores"]):
        return 409
    state["scores"].append(score | {"column": path.split("/")[2]})
    # Canvas counts attempts, and with `prioritize_non_tool_grade` keeps any score, the tool's own too.
    extension = score.get("https://canvas.instructure.com/lti/submission", {})
    cell = state["canvas"].setdefault(score["userId"], {"attempts": 0, "score": None})
    cell["attempts"] += extension.get("new_submission", True)
    is_protected = cell["score"] is not None and extension.get("prioritize_non_tool_grade")
    if not is_protected and score["userId"] not in state["overridden"]:
        cell["score"] = round(10 * score["scoreGiven"] / score["scoreMaximum"], 5)
    if state["loses_answers"]:
        state["loses_answers"] -= 1
        return 504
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
        elif url.path == "/state":
            self.answer(json.dumps(state))
        elif url.path == "/admin":
            parameters = urlencode({"openid_configuration": f"{HOME}/openid", "registration_token": "token"})
            self.answer(
                f'<iframe src="{escape(query["tool"])}?{parameters}"></iframe>'
                "<script>onmessage = (event) => document.body.textContent = event.data.subject</script>"
            )
        elif not state["up"]:
            state["turned_away"] += 1
            self.answer("", 503)
        elif url.path == "/openid" and self.headers["Authorization"] == "Bearer token":
            paths = {"authorization_endpoint": "auth", "token_endpoint": "token", "jwks_uri": "jwks"}
            endpoints = {name: f"{HOME}/{path}" for name, path in paths.items()}
            self.answer(json.dumps(endpoints | {"issuer": HOME, "registration_endpoint": f"{HOME}/register"}))
        elif url.path == "/members" and is_allowed(self.headers, MEMBERS_SCOPE):
            page = int(query["page"])
            link = f'<{HOME}/members?page={page + 1}>; rel="next"' if state["members"][page + 1 :] else ""
            self.answer(json.dumps({"members": state["members"][page : page + 1]}), link=link)
        elif (
            url.path.endswith("/results") and query["type"] == "1" and is_allowed(self.headers, RESULT_SCOPE)
        ):
            self.answer(json.dumps(results(query)))
        else:
            self.answer("", 403)

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        if self.path == "/state":
            state.update(json.loads(body))
            self.answer("")
        elif not state["up"]:
            state["turned_away"] += 1
            self.answer("", 503)
        elif self.path == "/token":
            form = dict(parse_qsl(body))
            if form["scope"] == RESULT_SCOPE and not state["shows_results"]:
                self.answer(json.dumps({"error": "invalid_scope"}), 400)
            else:
                self.answer(json.dumps(consumer().access_token(form)))
        elif self.path == "/register" and self.headers["Authorization"] == "Bearer token":
            self.answer(json.dumps(register(json.loads(body))))
        elif self.path == "/chosen":
            state["links"] += consumer().check_and_decode_deep_linking_token(dict(parse_qsl(body))["JWT"])
            self.answer("Linked")
        else:
            self.answer("", take_score(self.path, self.headers, json.loads(body)))

    def answer(self, text, status=200, link=""):
        self.send_response(status)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Link", link)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    settings.configure(PLATFORM_NAME="Test platform", SECRET_KEY="test")
    KEY, STRANGERS_KEY = new_key(), new_key()
    with ThreadingHTTPServer(("127.0.0.1", PORT), Handler) as server:
        server.serve_forever()

"""What the routes share."""

import re
from base64 import b64encode
from functools import lru_cache
from hashlib import sha256
from typing import Any, NoReturn
from urllib.parse import urlsplit

import msgspec
from flask import Response, abort, current_app, request

from grader.report.pages import Writer
from grader.service.core import Service
from grader.suite.assignment import Assignment


def service() -> Service:
    found: Service = current_app.extensions["grader"]
    return found


def writer() -> Writer:
    return Writer(service().config.language, "html")


def page(template: str, **context: Any) -> Response:
    return Response(writer().page(f"service/{template}.j2", **context))


def json(document: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(document), status, content_type="application/json")


def refuse(status: int, why: str = "", *details: object, message: str | None = None) -> Response:
    """A student reads `why` in their language. `message` is for the program that calls the API."""
    text = str(getattr(writer().say, f"refusal_{why}")(*details)) if why else ""
    if request.path.startswith(("/api/", "/healthz")):
        return json({"error": message or text}, status)
    response = page("message", text=text or message, link=None)
    response.status_code = status
    return response


def stop(status: int, why: str = "", message: str | None = None) -> NoReturn:
    abort(refuse(status, why, message=message))


def assignment_named(name: str) -> Assignment:
    offered = service().catalogue.offered()
    if name not in offered:
        stop(404, "not_found", f"there is no assignment {name!r}; there are: {', '.join(offered)}")
    return offered[name]


def uploaded_file() -> tuple[str, bytes]:
    if len(request.files.getlist("file")) > 1:
        stop(400, message="send one `file`; several files go in one zip")
    file = request.files.get("file")
    if file is None or not file.filename:
        stop(400, "no_file", "send the submission as the multipart field `file`, with a file name")
    name = re.split(r"[/\\]", file.filename)[-1].replace("\0", "")[-200:]
    return name.encode(errors="replace").decode() or "submission.py", file.read()


def see_other(url: str) -> Response:
    return Response(status=303, headers={"Location": url})


def csv_download(content: bytes) -> Response:
    return Response(
        content, mimetype="text/csv", headers={"Content-Disposition": "attachment; filename=grades.csv"}
    )


def set_cookie(response: Response, name: str, value: str, seconds: int) -> None:
    """Such that it also works inside an LMS's frame, where browsers allow that at all."""
    response.set_cookie(name, value, seconds, secure=True, httponly=True, samesite="None", partitioned=True)


def origin(url: str) -> str:
    parts = urlsplit(url)
    return (
        f"{parts.scheme}://{parts.netloc}"
        if re.fullmatch(r"https?://[\w.:\[\]*-]+", f"{parts.scheme}://{parts.netloc}")
        else ""
    )


def policy(trusted_html: str, form_target: str) -> str:
    """Only the script and style of our own templates, and of the teacher's `trusted_html`, may run."""
    config = service().config
    urls = [url for p in config.service.platforms.values() for url in (p.issuer, p.auth_url, *p.frames)]
    frames = " ".join(dict.fromkeys(filter(None, map(origin, urls)))) or "'none'"
    scripts, styles = _hashes(config.language, trusted_html)
    return (
        f"default-src 'none'; script-src {scripts}; style-src {styles}; img-src data:; base-uri 'none'; "
        f"form-action 'self' {origin(form_target)}; frame-ancestors {frames}"
    )


@lru_cache(64)
def _hashes(language: Any, trusted_html: str) -> tuple[str, str]:
    html = Writer(language, "html").page("service/trusted.j2") + trusted_html
    scripts, styles = (
        " ".join(
            f"'sha256-{b64encode(sha256(body.encode()).digest()).decode()}'"
            for body in re.findall(rf"(?s)<{tag}[^>]*>(.*?)</{tag}>", html)
        )
        for tag in ("script", "style")
    )
    return scripts, styles

"""What the routes share."""

import re
from base64 import b64encode
from datetime import UTC, datetime
from functools import lru_cache
from hashlib import sha256
from typing import Any, NoReturn
from urllib.parse import urlsplit

import msgspec
from flask import Response, abort, current_app, g, request

from grader.report.pages import Writer
from grader.service.core import Service
from grader.suite.assignment import Assignment


def service() -> Service:
    found: Service = current_app.extensions["grader"]
    return found


def writer() -> Writer:
    return Writer(service().config.language, "html")


def page(template: str, **context: Any) -> Response:
    return Response(part(template, **context))


def part(template: str, **context: Any) -> str:
    return writer().page(f"service/{template}.j2", moment=_moment, lms_addresses=_lms_addresses, **context)


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(int(seconds), UTC)


def _lms_addresses() -> list[str]:
    platforms = service().platforms.by_name.values()
    addresses = [platform.frames[0] if platform.frames else platform.issuer for platform in platforms]
    return [address for address in dict.fromkeys(addresses) if origin(address) and "*" not in address]


def json(document: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(document), status, content_type="application/json")


def refuse(status: int, why: str = "", *details: object, message: str | None = None) -> Response:
    """A student reads `why` in their language. `message` is for the program that calls the API."""
    text = str(getattr(writer().say, f"refusal_{why}")(*details)) if why else ""
    if request.path.startswith(("/api/", "/healthz")):
        return json({"error": message or text}, status)
    home = g.get("home")
    response = page("message", text=text or message, home=None if home == request.path else home)
    response.status_code = status
    return response


def stop(status: int, why: str = "", message: str | None = None) -> NoReturn:
    abort(refuse(status, why, message=message))


def assignment_named(name: str, for_a_teacher: bool = False) -> Assignment:
    """Only a page makes do with the previous version while an edit builds."""
    catalogue = service().catalogue
    offered = catalogue.offered() if request.method == "GET" and request.blueprint != "api" else {}
    if name not in offered:
        offered = catalogue.up_to_date(name)
    if name not in offered:
        stop(
            404,
            "" if for_a_teacher else "not_found",
            f"there is no assignment {name!r}; there are: {', '.join(offered)}",
        )
    return offered[name]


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


def policy() -> str:
    """Only the script and style of our own templates, and of the teacher's `trusted_html`, may run."""
    urls = [url for p in service().platforms.by_name.values() for url in (p.issuer, p.auth_url, *p.frames)]
    frames = g.get("frames") or " ".join(dict.fromkeys(filter(None, map(origin, urls)))) or "'none'"
    scripts, styles = _hashes(service().config.language, g.get("trusted_html", ""))
    return (
        f"default-src 'none'; script-src {scripts}; style-src {styles}; img-src data:; base-uri 'none'; "
        f"connect-src 'self'; form-action 'self' {origin(g.get('form_target', ''))}; frame-ancestors {frames}"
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

"""LTI Dynamic Registration. It makes an LMS trusted, so it takes a code from this service's admin."""

import secrets
import time
from urllib.parse import urlsplit

import msgspec
import requests
from msgspec import Struct

from grader.config import Platform
from grader.errors import InputError
from grader.service.platforms import ANY_DEPLOYMENT, MEMBERS_SCOPE, RESULT_SCOPE, SCORE_SCOPE, Http, Platforms
from grader.service.tickets import Tickets

_INVITATION_SECONDS = 7 * 24 * 3600


class NotInvited(Exception):
    pass


class _Invitation(Struct):
    name: str
    frames: list[str]
    expires: float


class _Provider(Struct):
    issuer: str
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    registration_endpoint: str
    authorization_server: str | None = None


class _Client(Struct):
    client_id: str | int


def invite(tickets: Tickets, name: str, frames: list[str]) -> str:
    """Gives a code that connects one LMS, under this name."""
    code = secrets.token_urlsafe()
    _issue(tickets, code, _Invitation(name, frames, time.time() + _INVITATION_SECONDS))
    return code


def register(tickets: Tickets, platforms: Platforms, code: str, own_url: str, url: str, token: str) -> None:
    """`url` and `token` are what the LMS adds to the address. A try that fails leaves the code valid."""
    if not (stored := tickets.use_up(f"invitation {code}")):
        raise NotInvited
    invitation = msgspec.json.decode(stored, type=_Invitation)
    try:
        platform = _register_at(url, token, own_url, platforms.by_name.get(invitation.name))
        # Hosted Canvas shows the tool at the school's own address, which is not its issuer.
        frames = (f"{urlsplit(url).scheme}://{urlsplit(url).netloc}", *invitation.frames)
        platforms.connect(invitation.name, msgspec.structs.replace(platform, frames=frames))
    except Exception:
        _issue(tickets, code, invitation)
        raise


def _issue(tickets: Tickets, code: str, invitation: _Invitation) -> None:
    tickets.issue(f"invitation {code}", msgspec.json.encode(invitation), invitation.expires - time.time())


def _register_at(url: str, token: str, own_url: str, earlier: Platform | None) -> Platform:
    if not url:
        raise InputError("paste this address into the LMS's form for Dynamic Registration; the LMS opens it")
    headers = {"Accept": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})
    try:
        with Http() as http:
            _require_https(url, own_url)
            provider = msgspec.json.decode(_content(http.get(url, headers=headers)), type=_Provider)
            for address in (provider.registration_endpoint, provider.token_endpoint, provider.jwks_uri):
                _require_https(address, own_url)
            if earlier and earlier.issuer != provider.issuer:  # Their students would share ids.
                raise InputError(f"this name is in use for {earlier.issuer}; connect under another name")
            answer = http.post(provider.registration_endpoint, json=_tool(own_url), headers=headers)
            client = msgspec.json.decode(_content(answer), type=_Client)
    except requests.RequestException as error:
        raise InputError(f"this service cannot reach the LMS ({type(error).__name__})") from None
    except (msgspec.DecodeError, ValueError) as error:
        raise InputError(f"the LMS's answer is not what LTI prescribes: {error}") from None
    # Canvas names a bare host here, and takes its token address as the audience.
    audience = provider.authorization_server if "://" in (provider.authorization_server or "") else None
    return Platform(
        issuer=provider.issuer,
        client_id=str(client.client_id),
        deployments=(ANY_DEPLOYMENT,),  # Canvas makes them afterwards, one for each account or course.
        auth_url=provider.authorization_endpoint,
        token_url=provider.token_endpoint,
        keys_url=provider.jwks_uri,
        audience=audience,
    )


def _require_https(url: str, own_url: str) -> None:
    """A service that is on plain HTTP itself is a trial set-up, whose LMS may be too."""
    if urlsplit(url).scheme not in ("https", urlsplit(own_url).scheme):
        raise InputError("the LMS must be reached over HTTPS")


def _content(response: requests.Response) -> bytes:
    if not response.ok:
        raise InputError(f"the LMS answered with status {response.status_code}; start again from the LMS")
    return response.content


def _tool(own_url: str) -> dict[str, object]:
    launch = f"{own_url}/lti/launch"
    choosing = {
        "type": "LtiDeepLinkingRequest",
        "target_link_uri": launch,
        "label": "grader",
        "placements": ["assignment_selection", "link_selection"],
    }
    return {
        "application_type": "web",
        "client_name": "grader",
        "grant_types": ["client_credentials", "implicit"],
        "response_types": ["id_token"],
        "token_endpoint_auth_method": "private_key_jwt",
        "initiate_login_uri": f"{own_url}/lti/login",
        "redirect_uris": [launch],
        "jwks_uri": f"{own_url}/lti/jwks",
        "scope": " ".join((SCORE_SCOPE, RESULT_SCOPE, MEMBERS_SCOPE)),
        "https://purl.imsglobal.org/spec/lti-tool-configuration": {
            "domain": urlsplit(own_url).netloc,
            "target_link_uri": launch,
            "claims": ["iss", "sub", "name"],
            "messages": [choosing],
            "https://canvas.instructure.com/lti/privacy_level": "name_only",
        },
    }

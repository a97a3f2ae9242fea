"""The service's secrets: from the environment, or made on first use and kept in the data folder."""

import os
import secrets
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from grader import files
from grader.errors import InputError


class Keys:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.token = os.environ.get("GRADER_TOKEN") or self._kept("token", secrets.token_urlsafe)
        self.callback = os.environ.get("GRADER_CALLBACK_SECRET") or self._kept(
            "callback-secret", secrets.token_urlsafe
        )

    @cached_property
    def private(self) -> str:
        return self._kept("lti-key.pem", _new_private_key)

    @cached_property
    def public(self) -> str:
        key = serialization.load_pem_private_key(self.private.encode(), None).public_key()
        return key.public_bytes(
            serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
        ).decode()

    def _kept(self, name: str, make: Callable[[], str]) -> str:
        path = self._folder / name
        if not path.exists():
            files.write(path, make() + "\n")
        if not (secret := files.read_bytes(path).decode("utf-8-sig").strip()):
            raise InputError(f"{path} is empty; remove it to get a new one")
        return secret


def _new_private_key() -> str:
    key = rsa.generate_private_key(65537, 2048)
    return key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    ).decode()

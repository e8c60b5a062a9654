"""Requests to an OpenSearch or Elasticsearch server. Every failure is a one-line InputError."""

import json
import os
import re
from collections.abc import Iterable
from functools import cache
from typing import Any
from urllib.parse import SplitResult, unquote, urlsplit

import requests

from ..errors import InputError

# Holds a server's address with its credentials, which are then sent to that address alone.
LOGIN_VARIABLE = "FGNER_SERVER_LOGIN"
_INDEX_NAME = re.compile(r"[a-z0-9][a-z0-9._-]*")


def is_server(location: object) -> bool:
    return "://" in str(location)


class Connection:
    """`url` is the server's address followed by the name of an index."""

    def __init__(self, url: str, timeout: float) -> None:
        # These messages do not repeat the address: it may hold a secret.
        if re.search("[@?#]", url):
            raise InputError(
                "a server's address is saved with the pipeline, so it may hold no credentials; "
                f"set {LOGIN_VARIABLE}=https://USER:PASSWORD@HOST:PORT instead"
            )
        self.url, self.timeout = url.rstrip("/"), timeout
        self.base, _, self.index = self.url.rpartition("/")
        if not (_parse(self.base) and _INDEX_NAME.fullmatch(self.index)):
            raise InputError("name a server as http(s)://HOST:PORT/INDEX, the index in lower case")

    def request(self, method: str, path: str, body: Any = None, *, optional: bool = False) -> Any:
        """The answer's JSON. With `optional`, None where the path does not exist."""
        data = None if body is None else json.dumps(body)
        return self._send(method, path, data, "application/json", optional)

    def batch(self, path: str, lines: Iterable[Any]) -> Any:
        data = "".join(f"{json.dumps(line)}\n" for line in lines)
        return self._send("POST", path, data, "application/x-ndjson", False)

    def error(self, cause: object) -> InputError:
        """`cause` may be the `error` of an answer."""
        if isinstance(cause, dict):
            cause = cause.get("reason") or cause.get("type")
        return InputError(f"{self.url}: {' '.join(str(cause).split())[:300]}")

    def _send(self, method: str, path: str, data: str | None, kind: str, optional: bool) -> Any:
        try:
            response = _session(os.getpid()).request(
                method,
                f"{self.base}/{path}",
                data=data,
                headers={"Content-Type": kind},
                auth=self._login(),
                timeout=self.timeout,
                allow_redirects=False,
            )
        except requests.Timeout:
            raise self.error(f"the server gave no answer in {self.timeout:g} seconds") from None
        except requests.exceptions.SSLError:
            raise self.error("TLS failed; name the server's CA in REQUESTS_CA_BUNDLE") from None
        except requests.RequestException:
            raise self.error("cannot reach the server") from None
        status = response.status_code
        if status in (401, 403):
            raise self.error(f"the server refuses access ({status}); check {LOGIN_VARIABLE}")
        if status == 404 and optional:
            return None
        try:
            answer = dict(response.json())
        except (ValueError, TypeError):
            raise self.error(f"the answer ({status}) is not that of a search server") from None
        if status >= 300:
            raise self.error(answer.get("error", f"the server answered {status}"))
        return answer

    def _login(self) -> Any:
        login, own = _parse(os.environ.get(LOGIN_VARIABLE, "")), urlsplit(self.base)
        if not login or _address(login) != _address(own) or not login.password:
            return None
        user, secret = unquote(login.username or ""), unquote(login.password)
        if user:
            return user.encode(), secret.encode()

        def with_api_key(request: Any) -> Any:
            request.headers["Authorization"] = f"ApiKey {secret}"
            return request

        return with_api_key


def _parse(url: str) -> SplitResult | None:
    try:
        parts = urlsplit(url)
        _address(parts)
    except ValueError:
        return None
    return parts if parts.scheme in ("http", "https") and parts.hostname else None


def _address(parts: SplitResult) -> tuple[str, str | None, int]:
    return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)


@cache
def _session(process: int) -> requests.Session:
    """One for each process, since a forked child must not share its parent's sockets."""
    return requests.Session()

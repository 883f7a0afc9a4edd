"""Run `cfn` against the loopback server in AWS_ENDPOINT_URL, and against nothing else.

`cfn` works out the real STS host by itself and ignores AWS_ENDPOINT_URL for it, so tests never start it directly.
"""

import ipaddress
import os
import sys
from typing import Any
from urllib.parse import urlsplit


def is_loopback(host: str | None) -> bool:
    """Only a literal address counts: a name could resolve to anything."""
    try:
        return ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def refuse_other_hosts(event: str, args: tuple[Any, ...]) -> None:
    """An audit hook, so that it holds for every library, and before a name is even looked up."""
    if event == "socket.getaddrinfo":
        host = args[0]
    elif event == "socket.connect":
        host = args[1][0]
    else:
        return
    if not is_loopback(host):
        sys.exit(f"cfn_loopback: refusing to reach {host}, which is not a loopback address")


def main() -> None:
    endpoint = os.environ.get("AWS_ENDPOINT_URL", "")
    if not is_loopback(urlsplit(endpoint).hostname):
        sys.exit(f"cfn_loopback: AWS_ENDPOINT_URL is {endpoint!r}; set it to a loopback address, such as moto's")
    sys.addaudithook(refuse_other_hosts)

    from rpdk.core import boto_helpers, cli

    boto_helpers.get_service_endpoint = lambda _service, _region: endpoint
    cli.main()


if __name__ == "__main__":
    main()

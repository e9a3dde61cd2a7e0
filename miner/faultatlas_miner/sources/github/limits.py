"""What an answer's headers say about the rate limits."""

import time
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Self

from requests import Response


@dataclass(frozen=True)
class Quota:
    remaining: int
    resets_at: float
    """On this machine's clock."""

    @classmethod
    def of(cls, response: Response) -> Self | None:
        """None on a server without limits."""
        remaining, reset = (response.headers.get(f"x-ratelimit-{name}", "") for name in ("remaining", "reset"))
        if not remaining.isdecimal():
            return None
        # The two clocks may differ, so only the distance to the reset is taken from the server.
        seconds = int(reset) - server_time(response) + 1 if reset.isdecimal() else 60
        return cls(int(remaining), time.time() + seconds)


def server_time(response: Response) -> float:
    return _moment(response.headers.get("date", "")) or time.time()


def is_limited(response: Response) -> bool:
    """A 403 is also how GitHub denies permission."""
    return response.status_code == 429 or (
        response.status_code == 403
        and (
            "retry-after" in response.headers
            or response.headers.get("x-ratelimit-remaining") == "0"
            or any(words in response.text.lower() for words in ("rate limit", "abuse detection"))
        )
    )


def retry_after(response: Response) -> float | None:
    value = response.headers.get("retry-after", "").strip()
    if value.isdecimal():
        return int(value)
    return max(moment - server_time(response), 1) if (moment := _moment(value)) else None


def limit_wait(response: Response) -> float | None:
    """Seconds to wait after being limited, if the server says."""
    if (asked := retry_after(response)) is not None:
        return asked
    quota = Quota.of(response)
    return max(quota.resets_at - time.time(), 1) if quota and not quota.remaining else None


def _moment(text: str) -> float | None:
    try:
        return parsedate_to_datetime(text).timestamp()
    except ValueError:
        return None

"""How a call to GitHub fails."""

from faultatlas_miner.errors import FaultatlasError


class GitHubError(FaultatlasError):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status
        """Set when the server refused the request for good."""

    @property
    def gone(self) -> bool:
        return self.status in (404, 410)

    @property
    def refuses_cursor(self) -> bool:
        return self.status in (400, 422) or "cursor" in str(self).lower()


class QueryError(GitHubError):
    """GraphQL keeps answering with errors, though the server is up."""

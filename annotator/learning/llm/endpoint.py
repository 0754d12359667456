"""The endpoint that the server's operator has set. There is no default."""

from dataclasses import dataclass, field
from urllib.parse import urlsplit

from django.conf import settings

from ml.refusal import Refusal

NOT_SET = (
    "No language model is set up, so nothing can be sent. The server's operator names one with "
    "STANCELOOP_LLM_URL and STANCELOOP_LLM_MODEL."
)


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    key: str = field(repr=False)

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc

    def scrubbed(self, text: str) -> str:
        """A server may quote the key back."""
        hidden = text.replace(self.key, "[hidden]") if self.key else text
        return "".join(filter(str.isprintable, " ".join(hidden.split())))[:300]


def find_endpoint() -> Endpoint:
    if not (settings.LLM_URL and settings.LLM_MODEL):
        raise Refusal(NOT_SET)
    return Endpoint(settings.LLM_URL, settings.LLM_MODEL, settings.LLM_KEY)

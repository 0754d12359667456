"""One call through the official client, and what came of it. Only workers and commands call."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import openai
from django.conf import settings
from pydantic import BaseModel, Field, ValidationError

from annotator.learning.llm.endpoint import Endpoint
from annotator.learning.llm.models import CallFault
from ml.models.outside.prompts import Message
from ml.models.outside.replies import ReplyToken, read_probability, read_value

LONGEST_WAIT = 120  # seconds
# Enough for an answer. Servers count the limit against the context and against a minute's quota,
# so only a model that turns out to think gets more.
SHORT_REPLY = 40  # tokens


@dataclass(frozen=True)
class CallOutcome:
    value: str = ""
    probability: float | None = None
    fault: CallFault | None = None
    detail: str = ""
    wait: float = 0  # what the server asked for
    is_fatal: bool = False  # no other call would fare better


class _Candidate(BaseModel):
    token: str
    logprob: float = Field(allow_inf_nan=False)
    top_logprobs: list["_Candidate"] | None = None


class _Logprobs(BaseModel):
    content: list[_Candidate]


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message = _Message()  # Gemini may leave it out where it has no text
    finish_reason: str | None = None
    logprobs: Any = None


class _Completion(BaseModel):
    """The client checks nothing of what a server sends."""

    choices: list[_Choice] = Field(min_length=1)


class Client:
    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        # Until it has replied once, each is dropped if the server names it in a rejection.
        self.options: dict[str, dict[str, Any]] = {
            "logprob": {"logprobs": True, "top_logprobs": 5},
            "temperature": {"temperature": 0},
        }
        # Ollama ignores the newer name, and OpenAI's reasoning models reject this one.
        self.limit_name = "max_tokens"
        self.limit = min(SHORT_REPLY, settings.LLM_MAX_TOKENS)
        self.has_replied = False
        self.api = openai.OpenAI(
            base_url=endpoint.url,
            api_key=endpoint.key or "none",  # never OPENAI_API_KEY, which is for another host
            timeout=settings.LLM_TIMEOUT,
            max_retries=0,  # each try must count against the cap
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )

    def ask(self, messages: Sequence[Message], values: Sequence[str], limit: int) -> CallOutcome:
        request: dict[str, Any] = {"model": self.endpoint.model, "messages": messages}
        for option in (*self.options.values(), {self.limit_name: limit}):
            request |= option
        try:
            content = self.api.chat.completions.with_raw_response.create(**request).content
            choice = _Completion.model_validate_json(content).choices[0]
            self.has_replied = True
            return self._read(choice, values)
        except openai.APITimeoutError:
            return CallOutcome(fault=CallFault.TIMEOUT)
        except openai.APIConnectionError:
            return CallOutcome(fault=CallFault.SERVER, detail="No connection could be made.")
        except openai.APIStatusError as error:
            return self._rejection(error)
        except ValidationError:
            return CallOutcome(
                fault=CallFault.SERVER, detail="The response was no chat completion."
            )

    def _read(self, choice: _Choice, values: Sequence[str]) -> CallOutcome:
        text = choice.message.content or ""
        detail = self.endpoint.scrubbed(choice.message.refusal or text)
        if choice.message.refusal or (choice.finish_reason or "").startswith(
            ("content_filter", "refusal")
        ):
            return CallOutcome(fault=CallFault.REFUSED, detail=detail)
        if choice.finish_reason == "length":
            return CallOutcome(fault=CallFault.CUT_OFF, detail=detail)
        if (value := read_value(text, values)) is None:
            return CallOutcome(fault=CallFault.NONSENSE, detail=detail)
        return CallOutcome(value, read_probability(_tokens(choice.logprobs), value, values))

    def _rejection(self, error: openai.APIStatusError) -> CallOutcome:
        status, text = error.status_code, error.response.text
        if status == 401:  # its text often shows a part of the key
            return CallOutcome(
                fault=CallFault.REJECTED, detail="It did not accept the key.", is_fatal=True
            )
        detail = self.endpoint.scrubbed(f"HTTP {status}: {text}")
        if status in (408, 409, 429) or status >= 500:
            return CallOutcome(
                fault=CallFault.RATE_LIMIT if status == 429 else CallFault.SERVER,
                detail=detail,
                wait=_asked_wait(error),
                is_fatal=error.code == "insufficient_quota" or "PerDay" in text,
            )
        if status not in (400, 403, 413, 422):  # with these, another post may well be taken
            return CallOutcome(fault=CallFault.REJECTED, detail=detail, is_fatal=True)
        if "output limit was reached" in text:
            return CallOutcome(fault=CallFault.CUT_OFF, detail=detail)
        is_mended = not self.has_replied and self._follow(text)
        return CallOutcome(
            fault=CallFault.OPTION if is_mended else CallFault.REJECTED, detail=detail
        )

    def _follow(self, complaint: str) -> bool:
        """Change what the server names, if that can be done. No call goes without a limit."""
        if name := next((it for it in self.options if it in complaint), ""):
            del self.options[name]
            return True
        is_too_long = re.search("too large|context length", complaint)
        if self.limit_name == "max_tokens" and "max_tokens" in complaint and not is_too_long:
            self.limit_name = "max_completion_tokens"
            return True
        return False


def _asked_wait(error: openai.APIStatusError) -> float:
    """Gemini names it in the text alone."""
    seconds = r"(\d{1,9}(?:\.\d+)?)"
    asked = re.fullmatch(seconds, error.response.headers.get("retry-after", "")) or re.search(
        rf'(?:retry in |"retryDelay": ?"){seconds}s', error.response.text
    )
    return min(float(asked[1]), LONGEST_WAIT) if asked else 0


def _tokens(logprobs: Any) -> list[ReplyToken]:
    try:
        given = _Logprobs.model_validate(logprobs).content
    except ValidationError:
        return []
    return [
        ReplyToken(
            it.token, it.logprob, {each.token: each.logprob for each in it.top_logprobs or ()}
        )
        for it in given
    ]

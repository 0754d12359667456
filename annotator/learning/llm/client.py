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
    message: _Message
    finish_reason: str | None = None
    logprobs: Any = None


class _Completion(BaseModel):
    """The client checks nothing of what a server sends."""

    choices: list[_Choice] = Field(min_length=1)


class Client:
    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        # Each is dropped once the server names it in a rejection.
        self.options: dict[str, dict[str, Any]] = {
            "logprob": {"logprobs": True, "top_logprobs": 5},
            "temperature": {"temperature": 0},
            "max_tokens": {"max_tokens": settings.LLM_MAX_TOKENS},
        }
        self.api = openai.OpenAI(
            base_url=endpoint.url,
            api_key=endpoint.key or "none",  # never OPENAI_API_KEY, which is for another host
            timeout=settings.LLM_TIMEOUT,
            max_retries=0,  # each try must count against the cap
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )

    def ask(self, messages: Sequence[Message], values: Sequence[str]) -> CallOutcome:
        sent = dict(self.options)
        request: dict[str, Any] = {"model": self.endpoint.model, "messages": messages}
        request |= {name: value for option in sent.values() for name, value in option.items()}
        try:
            content = self.api.chat.completions.with_raw_response.create(**request).content
            return self._read(_Completion.model_validate_json(content).choices[0], values)
        except openai.APITimeoutError:
            return CallOutcome(fault=CallFault.TIMEOUT)
        except openai.APIConnectionError:
            return CallOutcome(fault=CallFault.SERVER, detail="No connection could be made.")
        except openai.APIStatusError as error:
            return self._rejection(error, list(sent))
        except ValidationError:
            return CallOutcome(
                fault=CallFault.SERVER, detail="The response was no chat completion."
            )

    def _read(self, choice: _Choice, values: Sequence[str]) -> CallOutcome:
        text = choice.message.content or ""
        detail = self.endpoint.scrubbed(choice.message.refusal or text)
        if choice.message.refusal or choice.finish_reason == "content_filter":
            return CallOutcome(fault=CallFault.REFUSED, detail=detail)
        if choice.finish_reason == "length":
            return CallOutcome(fault=CallFault.CUT_OFF, detail=detail)
        if (value := read_value(text, values)) is None:
            return CallOutcome(fault=CallFault.NONSENSE, detail=detail)
        return CallOutcome(value, read_probability(_tokens(choice.logprobs), value, values))

    def _rejection(self, error: openai.APIStatusError, options: Sequence[str]) -> CallOutcome:
        status, text = error.status_code, error.response.text
        if status == 401:  # its text often shows a part of the key
            return CallOutcome(
                fault=CallFault.REJECTED, detail="It did not accept the key.", is_fatal=True
            )
        detail = self.endpoint.scrubbed(f"HTTP {status}: {text}")
        if status in (408, 409, 429) or status >= 500:
            asked = re.fullmatch(r"\d{1,9}(\.\d+)?", error.response.headers.get("retry-after", ""))
            return CallOutcome(
                fault=CallFault.RATE_LIMIT if status == 429 else CallFault.SERVER,
                detail=detail,
                wait=min(float(asked[0]), LONGEST_WAIT) if asked else 0,
                is_fatal=error.code == "insufficient_quota",
            )
        if status in (400, 403, 422) and (name := next((it for it in options if it in text), "")):
            self.options.pop(name, None)
            return CallOutcome(fault=CallFault.OPTION, detail=detail)
        return CallOutcome(
            fault=CallFault.REJECTED, detail=detail, is_fatal=status not in (400, 413, 422)
        )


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

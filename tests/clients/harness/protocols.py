"""The four wire formats: Anthropic Messages, OpenAI Responses, Chat Completions and Gemini."""

import json
import time
import uuid
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from .messages import Call, Message, Request, Role, Say, text_of

Json = dict[str, Any]
LIMIT = "Rate limit reached."


@dataclass(frozen=True)
class Stream:
    """Server-sent events. One that has a `type` is named after it."""

    events: list[Json | str]

    def encode(self) -> str:
        def frame(event: Json | str) -> str:
            if isinstance(event, str):
                return f"data: {event}\n\n"
            name = f"event: {event['type']}\n" if "type" in event else ""
            return f"{name}data: {json.dumps(event)}\n\n"

        return "".join(map(frame, self.events))


class Protocol(ABC):
    @abstractmethod
    def messages(self, body: Json) -> list[Message]: ...

    @abstractmethod
    def tools(self, body: Json) -> list[str]: ...

    @abstractmethod
    def schema(self, body: Json) -> Json | None:
        """The JSON Schema that the answer must follow, if there is one."""

    @abstractmethod
    def answer(self, request: Request, reply: Say | Call) -> Json | Stream: ...

    @abstractmethod
    def limit(self) -> Json:
        """The body of a 429."""


def _id(prefix: str) -> str:
    return prefix + uuid.uuid4().hex[:20]


def _words(content: Any) -> str:
    return content if isinstance(content, str) else "\n".join(part.get("text") or "" for part in content or [])


def _role(name: str) -> Role:
    roles: dict[str, Role] = {"user": "user", "assistant": "assistant", "model": "assistant", "tool": "result"}
    return roles.get(name, "system")


class Anthropic(Protocol):
    def messages(self, body: Json) -> list[Message]:
        found = []
        for message in body["messages"]:
            blocks = [] if isinstance(message["content"], str) else message["content"]
            found += [Message("result", text_of(block)) for block in blocks if block["type"] == "tool_result"]
            calls = any(block["type"] == "tool_use" for block in blocks)
            found.append(Message("call" if calls else _role(message["role"]), _words(message["content"])))
        return found

    def tools(self, body: Json) -> list[str]:
        return [tool.get("name", "") for tool in body.get("tools", [])]

    def schema(self, body: Json) -> Json | None:
        schema: Json | None = body.get("output_config", {}).get("format", {}).get("schema")
        return schema

    def answer(self, request: Request, reply: Say | Call) -> Json | Stream:
        block: Json
        if isinstance(reply, Say):
            block, empty = {"type": "text", "text": reply.text}, {"text": ""}
            delta, stop = {"type": "text_delta", "text": reply.text}, "end_turn"
        else:
            block, empty = {"type": "tool_use", "id": _id("toolu_"), "name": reply.name, "input": reply.arguments}, {}
            delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}, "tool_use"
        usage = {"input_tokens": reply.tokens, "output_tokens": 20}
        head = {"id": _id("msg_"), "type": "message", "role": "assistant", "model": request.body["model"]}
        if not request.body.get("stream"):
            return {**head, "content": [block], "stop_reason": stop, "usage": usage}
        return Stream(
            [
                {"type": "message_start", "message": {**head, "content": [], "stop_reason": None, "usage": usage}},
                {"type": "content_block_start", "index": 0, "content_block": {**block, **(empty or {"input": {}})}},
                {"type": "content_block_delta", "index": 0, "delta": delta},
                {"type": "content_block_stop", "index": 0},
                {"type": "message_delta", "delta": {"stop_reason": stop, "stop_sequence": None}, "usage": usage},
                {"type": "message_stop"},
            ]
        )

    def limit(self) -> Json:
        return {"type": "error", "error": {"type": "rate_limit_error", "message": LIMIT}}


class Responses(Protocol):
    def messages(self, body: Json) -> list[Message]:
        if isinstance(body["input"], str):
            return [Message("user", body["input"])]
        found = []
        for item in body["input"]:
            kind = item.get("type", "message")
            if kind.endswith("_call_output"):
                found.append(Message("result", text_of(item.get("output"))))
            elif kind.endswith("_call"):
                found.append(Message("call", ""))
            elif kind == "message":
                found.append(Message(_role(item["role"]), _words(item["content"])))
        return found

    def tools(self, body: Json) -> list[str]:
        later = [item for item in body["input"] if isinstance(item, dict) and item.get("type") == "additional_tools"]
        groups = [group for holder in [body, *later] for group in holder.get("tools") or []]
        return [tool.get("name", "") for group in groups for tool in group.get("tools", [group])]

    def schema(self, body: Json) -> Json | None:
        schema: Json | None = ((body.get("text") or {}).get("format") or {}).get("schema")
        return schema

    def answer(self, request: Request, reply: Say | Call) -> Json | Stream:
        item: Json
        if isinstance(reply, Say):
            item = {"type": "message", "role": "assistant", "phase": "final_answer"}
            item["content"] = [{"type": "output_text", "text": reply.text}]
        elif isinstance(reply.arguments, str):
            item = {"type": "custom_tool_call", "call_id": _id("call_"), "name": reply.name, "input": reply.arguments}
        else:
            item = {"type": "function_call", "call_id": _id("call_"), "name": reply.name}
            item["arguments"] = json.dumps(reply.arguments)
        item |= {"id": _id("item_"), "status": "completed"}
        usage = {"input_tokens": reply.tokens, "output_tokens": 20, "total_tokens": reply.tokens + 20}
        response = {"id": _id("resp_"), "status": "completed", "output": [item], "usage": usage}
        if not request.body.get("stream"):
            return response
        return Stream(
            [
                {"type": "response.created", "response": {"id": response["id"]}},
                {"type": "response.output_item.done", "item": item},
                {"type": "response.completed", "response": response},
            ]
        )

    def limit(self) -> Json:
        return {"error": {"type": "usage_limit_reached", "message": LIMIT, "resets_at": int(time.time()) + 3600}}


class Chat(Protocol):
    def messages(self, body: Json) -> list[Message]:
        return [
            Message("call" if message.get("tool_calls") else _role(message["role"]), _words(message.get("content")))
            for message in body["messages"]
        ]

    def tools(self, body: Json) -> list[str]:
        return [tool.get("function", {}).get("name", "") for tool in body.get("tools") or []]

    def schema(self, body: Json) -> Json | None:
        schema: Json | None = (body.get("response_format") or {}).get("json_schema", {}).get("schema")
        return schema

    def answer(self, request: Request, reply: Say | Call) -> Json | Stream:
        message: Json = {"role": "assistant", "content": reply.text if isinstance(reply, Say) else None}
        if isinstance(reply, Call):
            function = {"name": reply.name, "arguments": json.dumps(reply.arguments)}
            message["tool_calls"] = [{"index": 0, "id": _id("call_"), "type": "function", "function": function}]
            message |= {"reasoning_content": reply.thought} if reply.thought else {}
        end = {"index": 0, "finish_reason": "stop" if isinstance(reply, Say) else "tool_calls"}
        head = {"id": _id("chatcmpl-"), "created": int(time.time()), "model": request.body["model"]}
        usage = {"prompt_tokens": reply.tokens, "completion_tokens": 20, "total_tokens": reply.tokens + 20}
        if not request.body.get("stream"):
            return {**head, "object": "chat.completion", "choices": [{**end, "message": message}], "usage": usage}
        head["object"] = "chat.completion.chunk"
        first = {**head, "choices": [{"index": 0, "delta": message, "finish_reason": None}]}
        return Stream([first, {**head, "choices": [{**end, "delta": {}}], "usage": usage}, "[DONE]"])

    def limit(self) -> Json:
        return {"error": {"type": "rate_limit_error", "code": "rate_limit_exceeded", "message": LIMIT}}


class Gemini(Protocol):
    def messages(self, body: Json) -> list[Message]:
        found = []
        for content in body["contents"]:
            parts = content.get("parts", [])
            found += [Message("result", text_of(part)) for part in parts if "functionResponse" in part]
            calls = any("functionCall" in part for part in parts)
            found.append(Message("call" if calls else _role(content.get("role", "user")), _words(parts)))
        return found

    def tools(self, body: Json) -> list[str]:
        return [tool["name"] for group in body.get("tools", []) for tool in group.get("functionDeclarations", [])]

    def schema(self, body: Json) -> Json | None:
        settings = body.get("generationConfig", {})
        schema: Json | None = settings.get("responseJsonSchema") or settings.get("responseSchema")
        return schema

    def answer(self, request: Request, reply: Say | Call) -> Json | Stream:
        part: Json
        if isinstance(reply, Say):
            part = {"text": reply.text}
        else:
            part = {"functionCall": {"name": reply.name, "args": reply.arguments}}
        candidate = {"index": 0, "content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        usage = {"promptTokenCount": reply.tokens, "candidatesTokenCount": 20, "totalTokenCount": reply.tokens + 20}
        whole = {"candidates": [candidate], "usageMetadata": usage}
        return Stream([whole]) if ":stream" in request.path else whole

    def limit(self) -> Json:
        daily = {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": "RequestsPerDay"}]}
        return {"error": {"code": 429, "status": "RESOURCE_EXHAUSTED", "message": LIMIT, "details": [daily]}}


def protocol_of(path: str) -> Protocol | None:
    """The protocol whose requests for a reply go to `path`."""
    endings = {
        "/messages": Anthropic(),
        "/responses": Responses(),
        "/chat/completions": Chat(),
        "generatecontent": Gemini(),
    }
    address = path.partition("?")[0].lower()
    return next((protocol for ending, protocol in endings.items() if address.endswith(ending)), None)

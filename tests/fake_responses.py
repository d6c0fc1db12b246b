"""A faked chat completion, as OpenAI's Responses API would give it."""

_INCOMPLETE = {"length": "max_output_tokens", "content_filter": "content_filter"}


def response(completion, body, number):
    (choice,) = completion["choices"]
    message = choice["message"]
    summary = [{"type": "summary_text", "text": f"Thought {number}."}]
    output = [{"type": "reasoning", "id": f"rs_{number}", "summary": summary}]
    if "reasoning.encrypted_content" in body.get("include", ()):
        output[0]["encrypted_content"] = f"sealed{number}" * 500
    if message["content"] or message["refusal"]:
        part = {"type": "output_text", "text": message["content"], "annotations": []}
        part = {"type": "refusal", "refusal": message["refusal"]} if message["refusal"] else part
        said = {"role": "assistant", "status": "completed", "content": [part]}
        output.append({"type": "message", "id": f"msg_{number}", **said})
    output += [
        {
            "type": "function_call",
            "id": f"fc_{call['id']}",
            "call_id": call["id"],
            **call["function"],
        }
        for call in message.get("tool_calls", ())
    ]
    reason = _INCOMPLETE.get(choice["finish_reason"])
    usage = {"input_tokens": 100, "output_tokens": 5, "total_tokens": 105}
    return {
        "id": f"resp_{number}",
        "object": "response",
        "created_at": 1,
        "model": body["model"],
        "status": "incomplete" if reason else "completed",
        "incomplete_details": {"reason": reason} if reason else None,
        "output": output,
        "usage": usage | {"input_tokens_details": {"cached_tokens": 80}},
    }


def events(response):
    for number, event in enumerate(_events(response)):
        yield event | {"sequence_number": number}


def _events(response):
    opening = response | {"status": "in_progress", "output": []}
    yield {"type": "response.created", "response": opening}
    for index, item in enumerate(response["output"]):
        empty = item | {"content": []} if "content" in item else item
        yield {"type": "response.output_item.added", "output_index": index, "item": empty}
        for part in item.get("content", ()):
            place = {"item_id": item["id"], "output_index": index, "content_index": 0}
            yield {"type": "response.content_part.added", "part": part | {"text": ""}, **place}
            for letter in part.get("text", ""):
                yield {
                    "type": "response.output_text.delta",
                    "delta": letter,
                    "logprobs": [],
                    **place,
                }
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    yield {"type": f"response.{response['status']}", "response": response}

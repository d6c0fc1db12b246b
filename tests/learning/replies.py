"""Building the replies that a scripted model gives to extraction."""


def fact(text, message=1, **more):
    return {"message": message, "text": text, "category": "general", **more}


def facts(*items):
    return {"facts": [fact(item) if isinstance(item, str) else item for item in items]}


def quoted(text, quote, **more):
    return facts(fact(text, quote=quote, **more))


def ended(quote, known=1, message=1):
    return {"ended": [{"message": message, "quote": quote, "known": known}]}


def prompt(request):
    return request.messages[-1]["content"]

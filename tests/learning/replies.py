"""Building the replies that a scripted model gives to extraction."""


def fact(text, message=1, **more):
    return {"message": message, "text": text, "category": "general", **more}


def facts(*items):
    return {"facts": [fact(item) if isinstance(item, str) else item for item in items]}


def prompt(request):
    return request.messages[-1]["content"]

"""Telling things in passing, on separate days, among other talk."""

from tests.helpers import assistant, user

OTHER_TALK = (
    "How long should I boil an egg?",
    "That documentary about octopuses was amazing.",
    "Can you explain how compound interest works?",
    "What rhymes with orange?",
)


def tell(scope, clock, *sentences, **more):
    """Each is said in a conversation of its own, a week after the last. Returns their ids."""
    ids = []
    for number, sentence in enumerate(sentences):
        clock.advance(days=7)
        chat = scope.session(f"chat {clock.now:%F}")
        said, _ = chat.add([user(sentence, **more), assistant("Noted.")])
        chat.add([user(OTHER_TALK[number % len(OTHER_TALK)]), assistant("Here you are.")])
        ids.append(said.id)
    clock.advance(days=1)
    return ids


def line_with(context, word):
    return next(item.text for item in context.items if word in item.text)

"""Finding credentials and card numbers in text, so that they are not learned, recalled or logged.

Every pattern starts at the edge of a word and never backtracks far, so the time is linear.
This is a net for accidents: a secret with no known shape and no telling name passes through.
"""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

from wellkept._language import cues
from wellkept._language.lazy_regex import lazy_regex

REDACTED = "[redacted]"

_Span = tuple[int, int]

_VENDOR_TOKEN = lazy_regex(
    r"""(?:(?<![\w-])|(?<=\\[nrt]))(?:  # in a repr, a line break before it ends in a letter
        (?:sk-|sk_|rk_live_|rk_test_|whsec_|gh[pousr]_|github_pat_|glpat-|hf_|npm_|pypi-|gsk_
          |xai-|r8_|pplx-|tvly-|dop_v1_|shp(?:at|ss|ca)_|lin_api_|dckr_pat_|hvs\.|wk_|GOCSPX-
          |ya29\.|AIza)[\w-]{16,}+
        | (?:xox[abeprs]|xapp)-[\w-]{10,}+
        | (?:AKIA|ASIA)[A-Z0-9]{16}\b
        | SG\.[\w-]{16,}+\.[\w-]{16,}+
        | \d{8,10}:AA[\w-]{30,}+
        | eyJ[\w-]{8,}+\.[\w-]{2,}+\.[\w-]*+
    )""",
    re.VERBOSE | re.ASCII,
)
_SHORTEST_TOKEN = 15
_KEY_EDGE = r"[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
_PRIVATE_KEY = lazy_regex(rf"-----BEGIN{_KEY_EDGE}.*?(?:-----END{_KEY_EDGE}|\Z)", re.DOTALL)
_IN_URL = lazy_regex(
    r"://[^\s:/@]{0,256}+:(?P<password>[^\s/]{1,256})@"
    r"|hooks\.slack\.com/services/(?P<hook>[\w/]{20,}+)"
)
_HEADER = lazy_regex(
    r"\b(?:bearer|authorization[\"']?:\s{0,3}[\"']?(?:basic|token))\s{1,3}([\w.~+/=-]{12,}+)",
    re.IGNORECASE,
)
_STATEMENT = lazy_regex(
    r"""(?:(?<![a-z])(?:(?P<password>pass(?:word|wd|code|[ _-]?phrase)|pwd?)
                      |(?P<code>pin(?:[ _-]?(?:code|number))?|cv[vc]2?|ssn
                         |(?:security|door|gate|alarm|access|lock|safe)[ _-]code
                         |social\ security\ number)
                      |(?:api|access|secret|private|account)[ _-]?key|secret|token)
           |(?-i:(?<=[a-z])(?:(?P<camel>Password)|Token|Secret|ApiKey)|(?P<postgres>PGPASSWORD)))
        (?:\ (?:for|to|on|at|of)(?:\ [^\s:=]{1,40}){1,4}?)?
        (?:["']?[ \t]{0,8}(?:=>|:=|[:=](?!=))[ \t]{0,8}
          |(?P<verb>\ (?:is|was)(?:\ now|\ still)?:?|\ to)\s{1,8})
        (?:"(?P<double>[^"\n]++)"|'(?P<single>[^'\n]++)'|`(?P<tick>[^`\n]++)`
          |(?P<bare>[^\s"'`]++))""",
    re.VERBOSE | re.IGNORECASE,
)
# Every match has one of these, and looking for them is many times as fast as the pattern.
_STATEMENT_WORDS = ("pass", "pw", "pin", "cv", "ssn", "code", "social", "key", "secret", "token")
# "Password" in other languages, whose grammar we do not know: the value must look like one.
_PASSWORD_WORDS = (
    *("contraseña", "contrasena", "passwort", "kennwort", "mot de passe", "senha", "palavra-passe"),
    *("wachtwoord", "lösenord", "adgangskode", "passord", "salasana", "hasło", "heslo", "jelszó"),
    *("şifre", "kata sandi", "mật khẩu", "password è", "пароль", "κωδικός", "סיסמ", "كلمة المرور"),
    *("كلمة السر", "पासवर्ड", "รหัสผ่าน", "密码", "密碼", "パスワード", "비밀번호"),
)
_TRANSLATED_STATEMENT = lazy_regex(
    rf"(?!\Bsenha)(?:{'|'.join(_PASSWORD_WORDS)})(?=(?P<rest>[^\n]{{1,200}}+))", re.IGNORECASE
)
_WORD_OR_STOP = lazy_regex(r"(?P<stop>[.,;!?]+(?:\s|$)|[。，])|[^\s\"'`«»„“”:=,\u0e00-\uffff]++")
_PASSWORD_LIKE = lazy_regex(r"(?=.*\d)(?![\d./-]+[./-]\d+$|\d+-[a-z]+$).{6,}", re.IGNORECASE)
_WORDS_READ = 6
# A tool's next page is asked for with one of these, and it opens nothing.
_PAGING = lazy_regex(r"(?:page|next|continuation|sync)[ _-]?$", re.IGNORECASE)
_REST_OF_CLAUSE = lazy_regex(r"[^\n.,;!?]{0,256}+")
_CLAUSE_END = lazy_regex(r"[ \t]{0,8}(?:[\n.,;!?]|\Z|(?:and|but|so|if|please)\b)")
_PLACEHOLDER = lazy_regex(r"\[redacted\]|[*x•.]+$|\$\{|\$[A-Z_]+$|[<{%]|os\.environ")
_CARD = lazy_regex(
    r"(?<![\w.#/-])(?:\d{13,19}|\d{4}([ -])(?:\d{6}\1\d{4,5}|\d{4}\1\d{4}\1\d{4}))(?![\w-]|\.\d)",
    re.ASCII,
)
_CARD_ISSUER = lazy_regex(
    r"4\d{15}(?:\d{3})?|(?:5[1-5]|2[2-7]|35)\d{14}|3[47]\d{13}|3[068]\d{12}|6[0245]\d{14,17}"
)

# An image or a signature, in which a secret's shape would be chance.
_ENCODED = lazy_regex(r"(?:data:[^,]{0,200}+,)?[A-Za-z0-9+/=]{1000,}+")

_NAME_WORDS = lazy_regex(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SECRET_NAME = lazy_regex(
    r"(?:^| )(?:\w*pass(?:word|wd|phrase|code)s?|pass|pwd|pin|otp|cv[vc]|ssn|secrets?|jwt|bearer"
    r"|credentials?|creds|auth|authorization|cookies?|dsn|connection string|session id"
    r"|(?:api|access|auth|refresh|session)?token|(?:credit )?card (?:number|no)|credit card"
    r"|(?:api|access|secret|private|signing|encryption|license|ssh|account|subscription) ?keys?)"
    r"(?: (?:value|hash|header|id|code|string))?$"
)
# `max_token` is an amount and `use_auth` a switch.
_HARMLESS_NAME = lazy_regex(r"(?:max|min|num|n|use|is|has|per|stop|eos|bos|pad) ")


def find_secrets(text: str) -> list[tuple[int, int]]:
    """The start and end of each secret, in order and without overlaps."""
    merged: list[_Span] = []
    for start, end in sorted([*_shaped(text), *_stated(text), *_translated(text), *_cards(text)]):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def redact(text: str) -> str:
    """The text with `[redacted]` in place of each secret."""
    return replace_spans(text, find_secrets(text))


def redact_json(value: Any, name: str = "") -> Any:
    """A copy of a JSON value without secrets. JSON text inside it stays JSON."""
    if isinstance(value, dict):
        return {redact(key): redact_json(item, key) for key, item in value.items()}
    if isinstance(value, list):
        return [redact_json(item, name) for item in value]
    if isinstance(value, int) and not isinstance(value, bool):
        return REDACTED if _named_secrets(name, str(value)) else value
    if not isinstance(value, str):
        return value
    if _ENCODED.fullmatch(value):
        return REDACTED if _named_secrets(name, value[:64]) else value
    if value.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):  # then it is text like any other
            parsed = json.loads(value)
            redacted = redact_json(parsed, name)
            return value if redacted == parsed else json.dumps(redacted)
    return replace_spans(value, _named_secrets(name, value))


def looks_secret(name: str, value: object) -> bool:
    """Whether a parameter is, or holds at any depth, a secret: by its name or by its value."""
    waiting = [(name, value)]
    seen: set[int] = set()
    while waiting:
        name, value = waiting.pop()
        words = " ".join(_NAME_WORDS.findall(name[-100:])).lower()
        is_switch = value is None or isinstance(value, bool)
        if not is_switch and _SECRET_NAME.search(words) and not _HARMLESS_NAME.match(words):
            return True
        if isinstance(value, int) and 10**12 <= value < 10**19:
            value = f"{words}: {value}"
        if find_secrets(name) or (isinstance(value, str) and find_secrets(value)):
            return True
        if isinstance(value, Mapping | list | tuple) and id(value) not in seen:
            seen.add(id(value))
            if isinstance(value, Mapping):
                waiting += [(str(key), item) for key, item in value.items()]
            else:
                waiting += [("", item) for item in value]
    return False


def replace_spans(text: str, spans: list[_Span]) -> str:
    """The text with `[redacted]` in place of each span."""
    kept, position = [], 0
    for start, end in spans:
        kept.append(text[position:start])
        position = end
    return REDACTED.join([*kept, text[position:]])


def _named_secrets(name: str, text: str) -> list[_Span]:
    """The secrets in a field's text. Under a name such as `password`, all of it is one."""
    label = f"{name[-100:]}: "
    start = " ".join(text[:256].replace('"', "'").split())
    whole = (len(label) + 1, len(label) + 1 + len(start))
    if start and whole in _stated(f'{label}"{start}"'):
        return [(0, len(text))]
    found = find_secrets(label + text)
    return [(max(a - len(label), 0), b - len(label)) for a, b in found if b > len(label)]


def _shaped(text: str) -> Iterator[_Span]:
    # Every recalled line comes through here, and most have no word that is long enough.
    has_long_word = max(map(len, text.split()), default=0) >= _SHORTEST_TOKEN
    for match in _VENDOR_TOKEN.finditer(text) if has_long_word else ():
        # `hf_hub_download_timeout` is a name: a key has digits or both cases, and a long run.
        if match[0][:4] in ("AKIA", "ASIA") or _is_random(match[0], run=10):
            yield match.span()
    yield from (match.span() for match in _PRIVATE_KEY.finditer(text))
    for match in _IN_URL.finditer(text) if has_long_word or "://" in text else ():
        group = "password" if match["password"] else "hook"
        if not _PLACEHOLDER.match(match[group]):
            yield match.span(group)
    if "bearer" in (folded := text.casefold()) or "authorization" in folded:
        yield from (match.span(1) for match in _HEADER.finditer(text) if _is_random(match[1]))


def _stated(text: str) -> Iterator[_Span]:
    folded, position = text.casefold(), 0
    if not any(word in folded for word in _STATEMENT_WORDS):
        return
    while match := _STATEMENT.search(text, position):
        group = next(name for name in ("double", "single", "tick", "bare") if match[name])
        start = match.start(group)
        value = match[group].rstrip(".,;?)]}") if group == "bare" else match[group]
        end = start + len(value)
        position = match.end()
        if not value or _PLACEHOLDER.match(match[group]):
            continue
        if match["code"]:
            if re.fullmatch(r"(?:\d{3,9}|\d{3}-\d\d-\d{4})!?", value):
                yield start, end
        elif not (match["password"] or match["camel"] or match["postgres"]):
            is_paging = _PAGING.search(text[max(0, match.start() - 16) : match.start()])
            if len(value) >= 8 and _is_random(value) and not is_paging:
                yield start, end
        elif group != "bare" or not re.fullmatch(r"[a-zA-Z][a-z-]*!?", value):
            yield start, end
        elif match["verb"] != " to" and not cues.REMARK_ON_A_PASSWORD.fullmatch(value.rstrip("!")):
            if "phrase" in match[0].lower() and (rest := _REST_OF_CLAUSE.match(text, end)):
                yield start, rest.end()
            elif not match["verb"] or _CLAUSE_END.match(text, end):
                yield start, end


def _translated(text: str) -> Iterator[_Span]:
    """The words with a digit soon after "password", in the same clause. No dates."""
    lowered = text.lower()
    if not any(word in lowered for word in _PASSWORD_WORDS):
        return
    for match in _TRANSLATED_STATEMENT.finditer(text):
        for word in islice(_WORD_OR_STOP.finditer(text, *match.span("rest")), _WORDS_READ):
            value = word[0].rstrip(".;?)")
            if _PASSWORD_LIKE.fullmatch(value):
                yield word.start(), word.start() + len(value)
            if word["stop"] or value != word[0] or value == REDACTED:
                break


def _cards(text: str) -> Iterator[_Span]:
    if not any(map(text.__contains__, "23456")):  # every card's number starts with one
        return
    position = 0
    while match := _CARD.search(text, position):
        digits = re.sub(r"\D", "", match[0])
        before = text[max(0, match.start() - 32) : match.start()]
        is_valid = _CARD_ISSUER.fullmatch(digits) and _luhn(digits)
        if is_valid and not cues.NAMES_ANOTHER_NUMBER.search(before):
            yield match.span()
        position = match.start() + 1  # a card may begin inside a longer row of groups


def _luhn(digits: str) -> bool:
    weighted = (int(digit) << (place % 2) for place, digit in enumerate(reversed(digits)))
    return sum(value - 9 if value > 9 else value for value in weighted) % 10 == 0


def _is_random(value: str, *, run: int = 4) -> bool:
    """Whether some unbroken part of it reads as no word would."""
    parts = re.findall(r"[A-Za-z0-9]+", value)
    return any(
        len(part) >= run and (re.search(r"\d|[a-z][A-Z]", part) or len(part) >= 20)
        for part in parts
    )

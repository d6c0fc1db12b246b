"""Tells the sentences that a user means as their own from what they quote, paste or make up."""

import re
from typing import NamedTuple

from wellkept._language.lazy_regex import in_any_case, lazy_regex
from wellkept._language.statement_cues import RELATION
from wellkept._language.text import sentences

_DOCUMENT = (
    r"e-?mails?|messages?|texts?|letters?|posts?|reviews?|bio|drafts?|articles?|essays?|paragraphs?"
    r"|passages?|transcripts?|story|poem|script|cv|resume|listing|advert|ad|tweet|comment|memo|dm"
    r"|page|document|excerpt|reply|notice|ticket|readme|output|log|form|note from|voicemail"
)
_TEXT_TASK = (
    r"translate|proofread|rewrite|reword|rephrase|summari[sz]e|paraphrase|polish|shorten|critique"
    r"|wrote|writes|sent|says|said|reads|texted|e-?mailed|posted|replied|past(?:e|ed|ing)"
    r"|forward(?:ed|ing)|fwd|quote|how (?:do (?:i|you)|to) say"
)
_WORDING = r"grammar|grammatical(?:ly)?|spelling|typos?|punctuation|wording|sentences?"
_NAMES_A_TEXT = in_any_case(rf"\b(?:{_DOCUMENT}|{_TEXT_TASK})\b")
_WORKS_ON_A_TEXT = in_any_case(
    r"^\W*(?:(?:can|could|would) (?:you|u) |please |pls )*(?:fix|correct|check|edit|improve|tidy"
    r"|read|look|make|explain|what does|is this|does this)\b.*"
    rf"\b(?:this|these|following|below|{_WORDING})\b"
)
_POINTS_AT_A_TEXT = in_any_case(
    rf"\b(?:this|these|following|below|here(?:['’]?s| is)|attached)\b.{{0,40}}\b(?:{_DOCUMENT})\b"
    rf"|\b(?:this|these|following)\b.{{0,12}}\b(?:{_WORDING})\b"
    # What follows "My mum texted me." or "Write a bio for my friend." is in their voice.
    r"|^(?:my|our) [\w ]{2,24} (?:just )?(?:texted|e-?mailed|messaged|wrote)"
    r"(?: to)?(?: me| us)?\W*$"
    r"|\b(?:profile|bio|cover letter|cv|r[eé]sum[eé]|introduction|statement) (?:for|as) "
    rf"(?:my|our|a|an) (?:\w+ )?(?:{RELATION}|colleague|client|student|character)\b"
    rf"|\b(?:{_TEXT_TASK})\b.{{0,20}}\b(?:this|these|following|below)\b|\bpast(?:e|ing)\b"
)
_SPEAKS_FOR_ITSELF = in_any_case(
    r"\b(?:about (?:me|myself)|remember|from now on|going forward|rules?|always|never|whenever"
    r"|(?:as|like) i said|that said|for (?:the )?future|(?:when|if|time) i paste)\b"
)
_PASTE_STARTS = lazy_regex(
    r"^[ \t]*(?:(?i:(?:from|subject|sent|cc):[ \t]|-{3,}|begin forwarded)|On .{5,80} wrote:"
    r"|(?:Dear|Hi|Hello|Hey) (?!(?i:there|again|claude|chatgpt|gpt|gemini|ai|assistant|friend)\b)"
    r"[\w. ]{2,30}[,:][ \t]*\n|\[?[\d/.,: -]{0,12}\d\d?:\d\d[^\n]{0,30}: )",
    re.MULTILINE,
)
# A short question about "this", with the text on the lines below.
_ASKS_ABOUT_WHAT_FOLLOWS = lazy_regex(
    r"^\W*(?:is|are|does|do|can|could|would|should|what|how|why|who|any|thoughts|help|reply|answer)\b"
    r"[^\n]{0,80}\b(?:this|these)\b[^\n]{0,60}\n",
    re.IGNORECASE | re.MULTILINE,
)
_SET_APART = lazy_regex(
    r"```.*?(?:```|\Z)|\"\"\".*?(?:\"\"\"|\Z)|<([a-z][\w-]{0,40})[^<>\n]{0,200}>.*?(?:</\1>|\Z)"
    r"|^[ \t]*>[^\n]*",
    re.DOTALL | re.MULTILINE,
)
_QUOTATION = lazy_regex(
    r"\"[^\"]{8,2000}\"|“[^“”]{8,2000}”|«[^«»]{8,2000}»"
    r"|(?<![\w.])['‘](?=\w)(?:[^'‘’\n]|(?<=\w)['’](?=\w)){8,600}['’](?!\w)"
)
_FIRST_PERSON = in_any_case(r"\b(?:i|im|my|we|our)\b")
_SPEAKER_LABEL = lazy_regex(
    r"^[A-Z][a-z]+(?: [A-Z][a-z]+)?: (?=.*\b(?:I|[Mm]y|[Ww]e)\b)", re.MULTILINE
)

_SUPPOSES = in_any_case(
    r"(?:^|[,:;] ?)(?:(?:now|ok|okay|just|so|please|but|and),? )*(?:imagine|suppose|supposing"
    r"|what if"
    r"|let['’]?s (?:say|imagine|suppose|assume)|say (?:that )?(?:i|we)|hypothetically)\b"
    r"|\bin (?:this|my|the|our) (?:story|novel|scenario|game|campaign|dream|screenplay)\b"
)
_TAKES_IT_BACK = in_any_case(
    r"(?:^|[,-] )(?:(?:i['’]?m|i am|just|only|nah|haha|lol),? )*(?:kidding|joking|jk)\W*$"
)
_STARTS_ROLE_PLAY = in_any_case(
    r"\b(?:pretend|role[- ]?play(?:ing)?|let['’]?s play|stay in character|i(?:['’]?ll"
    r"| will) (?:be|play) "
    r"(?:the|a|an)|you(?:['’]ll| will)? (?:be|play) (?:the|a|an|my)|my character)\b"
)
_ENDS_ROLE_PLAY = in_any_case(
    r"\b(?:out of character|ooc|in real life|irl|back to (?:reality|real|normal|work|me)|for real"
    r"|(?:stop|end|enough|done)\b.{0,20}\b(?:pretending|role[- ]?play(?:ing)?|game|scene"
    r"|playing))\b"
)
# These only join a sentence to the talk before it, and would blur what it means.
_LEAD_IN = in_any_case(
    r"(?:(?:(?:(?:and |but )?(?:speaking|talking)) of [^,;:—]{1,60}|by the way|btw|anyways?"
    r"|oh(?: and)?|well|so|ok(?:ay)?"
    r"|on (?:a|an|another) (?:\w+ ){0,3}note|that reminds me|just so you know|fyi|incidentally"
    r"|you know|yes|yeah|sure|thanks|great|hi|hey|hello|absolutely|definitely|indeed|right|and"
    r"|exactly|actually|honestly|totally|sure|wow|haha|it reminds me|as a matter of fact|in fact"
    r"|that['’]s (?:true|right|(?:really |so |very )?(?:cool|interesting"
    r"|a good point)))[,;:—] *|(?:oh and|oh btw|btw|fyi|by the way|just so you know) )+"
    r"(?=\S+ \S+ \S)"
)
_TAIL = in_any_case(r",? (?:by the way|btw|fyi|just so you know|incidentally)[.!]*$")


# Where a sentence may go on to a remark or a request that is no part of what it tells.
_CLAUSE_END = in_any_case(
    r"(?:[,;] | [-–—] ?|—)(?=(?:so|which|and (?:it|that|now|i['’]?m)|what|whats|how|why|where"
    r"|who|any"
    r"|(?:can|could|would|will|do|did) (?:you|u|i)|(?:is|are|should) (?:it|that|there|i))\b)|; "
    r"|—| [-–] "
)
_ANY_CLAUSE_END = in_any_case(r"[,;] (?:and )?| [-–] |—| (?=because |so )")
_ONLY_A_CUE = in_any_case(r"(?:going forward|from now on|always|every time|in future)\W*")
_SHORTEST_CLAUSE = 15  # characters


class TypedSentence(NamedTuple):
    start: int
    end: int
    is_own: bool  # the user says it in earnest, and it is nobody else's text


class TypedMessage(NamedTuple):
    sentences: list[TypedSentence]
    role_play: bool | None  # True if it starts one, False if it ends one
    announces_paste: bool  # it ends by introducing a text, which the next message may be


def split_message(text: str) -> TypedMessage:
    """In doubt a sentence is not the user's own: it can still be found, but it is not believed."""
    spans = _without_lead_ins(text)
    set_apart = [match.span() for match in _SET_APART.finditer(text)]
    quotations = [match.span() for match in _QUOTATION.finditer(text)]
    own_until = _start_of_paste(text)
    found: list[TypedSentence] = []
    role_play, announces_paste = None, False
    for start, end in spans:
        sentence = text[start:end]
        is_own = start < own_until and not any(a < end and start < b for a, b in set_apart)
        if is_own and _ENDS_ROLE_PLAY.search(sentence):
            role_play = False
        elif is_own and _STARTS_ROLE_PLAY.search(sentence):
            role_play, own_until, is_own = True, start, False
        elif is_own and (_SUPPOSES.search(sentence) or _introduces_text(text, start, end)):
            announces_paste = end == spans[-1][1] and _announces_text(sentence)
            own_until, is_own = start, False
        elif is_own and (joke := _TAKES_IT_BACK.search(sentence)):
            is_own = False
            if not joke.start():
                found[-1:] = [before._replace(is_own=False) for before in found[-1:]]
        is_own = is_own and not _is_quoted(text, start, end, quotations)
        found.append(TypedSentence(start, end, is_own))
    return TypedMessage(found, role_play, announces_paste)


def clauses(
    text: str, start: int, end: int, *, at_every_comma: bool = False
) -> list[tuple[int, int]]:
    """The spans of a sentence's loosely joined parts. A "but" or a "because" joins tightly."""
    spans = []
    for gap in (_ANY_CLAUSE_END if at_every_comma else _CLAUSE_END).finditer(text, start, end):
        if gap.start() - start >= _SHORTEST_CLAUSE and end - gap.end() >= _SHORTEST_CLAUSE:
            spans.append((start, gap.start()))
            start = gap.end()
    return [*spans, (start, end)]


def _without_lead_ins(text: str) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    for start, end in sentences(text):
        lead_in = _LEAD_IN.match(text, start, end)
        if spans and _ONLY_A_CUE.fullmatch(text, start, end):  # as in "Be brief. Always."
            spans[-1] = (spans[-1][0], end)
        else:
            start = lead_in.end() if lead_in else start
            tail = _TAIL.search(text, max(start + 1, end - 24), end)
            spans.append((start, tail.start() if tail else end))
    return spans


def _start_of_paste(text: str) -> int:
    starts = [match.start() for match in _PASTE_STARTS.finditer(text)]
    starts += [match.end() for match in _ASKS_ABOUT_WHAT_FOLLOWS.finditer(text)]
    labels = list(_SPEAKER_LABEL.finditer(text))
    if len(labels) > 1:  # a dialogue between others
        starts.append(labels[0].start())
    return min(starts, default=len(text))


def _introduces_text(text: str, start: int, end: int) -> bool:
    sentence = text[start:end]
    lead, colon, _ = f"{sentence} ".partition(": ")
    if _SPEAKS_FOR_ITSELF.search(lead):
        return False
    if colon:
        cues = (_NAMES_A_TEXT, _WORKS_ON_A_TEXT, _POINTS_AT_A_TEXT)
        return any(cue.search(lead) for cue in cues)
    return bool(_POINTS_AT_A_TEXT.search(sentence))


def _announces_text(sentence: str) -> bool:
    return sentence.endswith(":") or bool(re.search(r"\bpast(?:e|ing)\b", sentence, re.IGNORECASE))


def _is_quoted(text: str, start: int, end: int, quotations: list[tuple[int, int]]) -> bool:
    """A quoted title or name leaves a sentence the user's own. Quoted speech does not."""
    for first, last in quotations:
        if first < end and start < last:
            inside = text[max(first, start) : min(last, end)]
            if first <= start or last > end or _FIRST_PERSON.search(inside):
                return True
    return False

"""Wording that says something of a user's sentence, beside what the classifier says."""

import re

from wellkept._language.word_lists import words_of

REFERS_BACK = re.compile(
    r"^\W*(?:actually|sorry|no|wait|correction|oops|scratch|scrap|make)\b"
    r"|\b(?:it|that|this one|them|those|they|he|she|him|her|his|there)\b",
    re.IGNORECASE,
)
OF_SOMEONE_ELSE = re.compile(
    r"^\W*(?:(?:and|but|so|also),? )?(?:s?hes?|they|theyre|his|her|their)\b", re.IGNORECASE
)
FROM_NOW_ON = re.compile(
    r"\b(?:always|never|ever|whenever|henceforth|(?:from|after) (?:now|here|today)|forward|future"
    r"|(?:every|each|any) ?(?:time|reply|answer|response|message)|rules?|default|in general"
    r"|any ?more|no longer|replies|your (?:answers|responses|explanations)|(?:call|address) me"
    r"|prefer|(?<!me )when (?:you|u|i)|remember|keep (?:\w+ )?(?:answers|responses))\b",
    re.IGNORECASE,
)
FOR_NOW = re.compile(
    r"\b(?:(?<!from )now|this (?:time|one|once)|(?:just|for) (?:today|this)|make (?:it|this))\b",
    re.IGNORECASE,
)
# Where a name stands in an introduction.
INTRODUCTION = re.compile(
    r"^(?:hi|hiya|hey+|hello|yo|sup|howdy|alright)(?: there)?\W+(?:i['’]?m|it['’]?s|this is) "
    r"(\w+)(?:,| and | n |\W*$)|^(\w+) (?:here|speaking|again)(?:,|\W*$)",
    re.IGNORECASE,
)
ONLY_A_NAME = re.compile(r"[^\W\d_a-z][\w'’-]+(?: [^\W\d_a-z][\w'’-]+){1,2}[.!]?")
# Instructions share these whatever they are about.
ORDER_WORDS = words_of("""
    answer reply response message use give write keep put add include make tell say ask end start
    always never every time stop please going forward future want need thing
""")
# "Stop the bullet points" calls them off, but "Stop using bold in the bullet points" does not.
CALLS_OFF = re.compile(
    r"\b(?:enough|no more|no need|(?:don['’]?t|not|no longer) (?:need|want|bother)|stop|quit|kill"
    r"|ditch|drop|scrap|lose|skip|nix|axe|lay off|knock it off|leave(?: it| them)? (?:off|out)"
    r"|pack it in|cut(?: it out)?|get rid|spare me|dispense|do without|tired|sick)"
    r"(?: (?:with|of|for))?(?: (?!(?:in|on|with|as|for|from|to|about|when|if)\b)[\w'’;/-]+){0,5}"
    r"(?: from (?:now|here) on| in (?:the )?future)?(?:[,.!]|$)",
    re.IGNORECASE,
)
PRONOUNS = re.compile(r"\b(?:he|she|they)/(?:him|her|them|they)\b", re.IGNORECASE)
PROPER_NAME = re.compile(r"(?<=[\w,] )(?!I['’])[\"“*]?[A-Z][\w'’-]+")
GIVES_A_REASON = re.compile(r"(?:for|as|because|since|cos|which|whom?|so) ", re.IGNORECASE)
NEEDS_THE_CLAUSE_BEFORE = re.compile(
    r"\b(?:he|she|him|her|his|they|them)\b|^(?:since|because|as|for|so) .* (?:it|those)\b",
    re.IGNORECASE,
)
# A list, or a second thing about the speaker.
SAYS_SEVERAL = re.compile(
    r",[^,]{6,},|\b(?:and|with) (?:I|we|my|our)\b|, [^,]{1,40} and ", re.IGNORECASE
)
# A question, an intention, a remark on the listener, the past or a cold is not who someone is.
NOT_A_TRAIT = re.compile(
    r"^(?:is|are|does|did|why|which|who)\b(?!.*\b(?:I|im|my|you|u)\b)"
    r"|^(?:\w+,? ){0,3}(?:I|we)(?:['’]ll| will|['’]m (?:trying|considering|thinking))\b"
    r"|^\W*(?:(?:but|and|so) )?you(?:['’](?:re|ve)| \w+ed| kept| said| like)\b|\bact as\b"
    r"|^(?:I|we) (?:used to|w(?:as|ere) once)\b(?!.*\b(?:but|now|and|so|still|until)\b)"
    r"|\b(?:have|got) (?:a|the) (?:\w+ )?(?:fever|cold|cough|flu|headache|sore throat)\b",
    re.IGNORECASE,
)
QUALIFIES = re.compile(
    r"\b(?:but|except|unless|only|though|although|until|instead|if)\b", re.IGNORECASE
)
ADDS_ONE_MORE = re.compile(
    r"\b(?:also|too(?! [a-z])|as well|another|second|third|still|again|plus|in addition"
    r"|on top of)\b",
    re.IGNORECASE,
)
# The words in one group may name the same person.
_RELATION_GROUPS = """
    wife husband partner girlfriend boyfriend fiance fiancee spouse, mother mum mom mam, father dad,
    son, daughter, sister, brother, grandson, granddaughter, grandma grandmother gran,
    grandpa grandfather grandad, niece, nephew, aunt, uncle, cousin, friend, manager boss, dog, cat
"""
SAME_RELATION = tuple(map(words_of, _RELATION_GROUPS.split(",")))
RELATIONS = frozenset().union(*SAME_RELATION)
RELATION = "|".join(sorted(RELATIONS))
NAMES_A_RELATIVE = re.compile(
    rf"\b(?:{RELATION})(?:,| is| is called|['’]s name is)? ([A-Z]\w+)"
    rf"|\b([A-Z]\w+)(?:,| is) (?:my|our) (?:\w+ )?(?:{RELATION})\b"
)

"""Wording that says something of a user's sentence, beside what the classifier says."""

from wellkept._language.lazy_regex import in_any_case, lazy_regex
from wellkept._language.word_lists import words_of

REFERS_BACK = in_any_case(
    r"^\W*(?:actually|sorry|no|wait|correction|oops|scratch|scrap|make)\b"
    r"|\b(?:it|that|this one|them|those|they|he|she|him|her|his|there)\b"
)
OF_SOMEONE_ELSE = in_any_case(
    r"^\W*(?:(?:and|but|so|also),? )?(?:s?hes?|they|theyre|his|her|their)\b"
)
FROM_NOW_ON = in_any_case(
    r"\b(?:always|never|ever|whenever|henceforth|(?:from|after) (?:now|here|today)|forward|future"
    r"|(?:every|each|any) ?(?:time|reply|answer|response|message)|rules?|default|in general"
    r"|any ?more|no longer|replies|your (?:answers|responses|explanations)|(?:call|address) me"
    r"|prefer|(?<!me )when (?:you|u|i)|remember|keep (?:\w+ )?(?:answers|responses))\b"
)
FOR_NOW = in_any_case(
    r"\b(?:(?<!from )now|this (?:time|one|once)|(?:just|for) (?:today|this)|make (?:it|this))\b"
)
# Where a name stands in an introduction.
INTRODUCTION = in_any_case(
    r"^(?:hi|hiya|hey+|hello|yo|sup|howdy|alright)(?: there)?\W+(?:i['’]?m|it['’]?s|this is) "
    r"(\w+)(?:,| and | n |\W*$)|^(\w+) (?:here|speaking|again)(?:,|\W*$)"
)
ONLY_A_NAME = lazy_regex(r"[^\W\d_a-z][\w'’-]+(?: [^\W\d_a-z][\w'’-]+){1,2}[.!]?")
# Instructions share these whatever they are about.
ORDER_WORDS = words_of("""
    answer reply response message use give write keep put add include make tell say ask end start
    always never every time stop please going forward future want need thing
""")
# "Stop the bullet points" calls them off, but "Stop using bold in the bullet points" does not.
CALLS_OFF = in_any_case(
    r"\b(?:enough|no more|no need|(?:don['’]?t|not|no longer) (?:need|want|bother)|stop|quit|kill"
    r"|ditch|drop|scrap|lose|skip|nix|axe|lay off|knock it off|leave(?: it| them)? (?:off|out)"
    r"|pack it in|cut(?: it out)?|get rid|spare me|dispense|do without|tired|sick)"
    r"(?: (?:with|of|for))?(?: (?!(?:in|on|with|as|for|from|to|about|when|if)\b)[\w'’;/-]+){0,5}"
    r"(?: from (?:now|here) on| in (?:the )?future)?(?:[,.!]|$)"
)
PRONOUNS = in_any_case(r"\b(?:he|she|they)/(?:him|her|them|they)\b")
PROPER_NAME = lazy_regex(r"(?<=[\w,] )(?!I['’])[\"“*]?[A-Z][\w'’-]+")
GIVES_A_REASON = in_any_case(r"(?:for|as|because|since|cos|which|whom?|so) ")
NEEDS_THE_CLAUSE_BEFORE = in_any_case(
    r"\b(?:he|she|him|her|his|they|them)\b|^(?:since|because|as|for|so) .* (?:it|those)\b"
)
# A list, or a second thing about the speaker.
SAYS_SEVERAL = in_any_case(r",[^,]{6,},|\b(?:and|with) (?:I|we|my|our)\b|, [^,]{1,40} and ")
# A question, an intention, a remark on the listener, the past or a cold is not who someone is.
NOT_A_TRAIT = in_any_case(
    r"^(?:is|are|does|did|why|which|who)\b(?!.*\b(?:I|im|my|you|u)\b)"
    r"|^(?:\w+,? ){0,3}(?:I|we)(?:['’]ll| will|['’]m (?:trying|considering|thinking))\b"
    r"|^\W*(?:(?:but|and|so) )?you(?:['’](?:re|ve)| \w+ed| kept| said| like)\b|\bact as\b"
    r"|^(?:I|we) (?:used to|w(?:as|ere) once)\b(?!.*\b(?:but|now|and|so|still|until)\b)"
    r"|\b(?:have|got) (?:a|the) (?:\w+ )?(?:fever|cold|cough|flu|headache|sore throat)\b"
)
QUALIFIES = in_any_case(r"\b(?:but|except|unless|only|though|although|until|instead|if)\b")
ADDS_ONE_MORE = in_any_case(
    r"\b(?:also|too(?! [a-z])|as well|another|second|third|still|again|plus|in addition"
    r"|on top of)\b"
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
NAMES_A_RELATIVE = lazy_regex(
    rf"\b(?:{RELATION})(?:,| is| is called|['’]s name is)? ([A-Z]\w+)"
    rf"|\b([A-Z]\w+)(?:,| is) (?:my|our) (?:\w+ )?(?:{RELATION})\b"
)

"""Wording that tells a project's rules from what is about the person who works in it."""

from wellkept._language.lazy_regex import in_any_case, lazy_regex

_PLACE = r"(?:(?:mono)?repo(?:sitory)?|project|code ?base|workspace|package|library|app|service)"
_TOOL = (
    r"(?:p?npm|npx|yarn|bun|pip|uv|poetry|conda|pytest|unittest|jest|vitest|mocha|black|ruff|flake8"
    r"|eslint|prettier|webpack|maven|gradle|docker|podman|tabs|spaces)\b"
)
_I_AM = r"\b(?:I['’]?m|I am)"
_OPENING = (
    r"(?:^\W*|[,:;] )(?:(?:please|pls|and|but|also|just|so|then|remember(?: that| to)?"
    r"|note(?: that)?|make sure (?:to|you)|be sure to|you(?: should| must)?) )*"
)

IN_THIS_PROJECT = in_any_case(
    rf"\b(?:this|our|the) (?:\w+ )?{_PLACE}\b|(?<!from )\bhere\b|\bour team\b"
)
IN_EVERY_PROJECT = in_any_case(
    r"\b(?:in|for|on|across) (?:all|every|any)(?: of)?(?: my)? (?:projects?|repo(?:sitor\w+|s)?)\b"
    r"|\b(?:across(?: my)?|whatever|whichever|no matter (?:the|which|what)|regardless of the) "
    r"(?:projects?|repo\w*)\b"
)
FOR_THIS_TASK = in_any_case(
    r"\b(?:(?:for|right) now|this (?:time|one|once)|today|tonight|yet|at the moment|never ?mind"
    r"|(?:in|for|on) this (?:task|change|pr|commit|session|chat|case|fix|file|function|answer))\b"
    r"|\b(?:commit|merge|push|ship) (?:this|it|that)\W*$|, (?:just \w+|only) (?:the|it)\b"
    r"|^\W*make (?:it|this|that)\b"
    r"|\b(?:don['’]?t|do not) (?:worry|bother)\b"
    r"|^\W*(?:when|once) you(?: are|['’]re) (?:done|finished)"
)
TELLS_WHAT_HAPPENS = in_any_case(
    r"\b(?:always|never) (?:\w+(?:ed|[^su]s)|the)\b|\b(?:is|are) (?:always|never) \w+ing\b"
    r"|^\W*when(?:ever)? (?:you|I) [^,]*, (?:the|it|nothing|I get)\b(?!.*\b(?:should|must)\b)"
)
# A name from code, a path, a flag or an address.
CODE = lazy_regex(
    r"`|\w_\w|\w\(|[a-z]{2}[A-Z][a-z]|\w\.[a-z]{1,4}\b|(?<!\w)[.~]?/\w|\w/\w+/|--\w|\d\.\d+\.\d"
)
ABOUT_THE_WORK = in_any_case(
    r"\b(?:commits?|branch(?:es)?|tests?|docstrings?|comments?|functions?|methods?|class(?:es)?"
    r"|variables?|modules?|files?|logs?|prs?|pull requests?|changelog|readme|docs|apis?|endpoints?"
    r"|ui|errors?|strings?|lines?|database|servers?|builds?|json|schemas?|timestamps?"
    r"|customers?|clients?|users?|work(?:ing)? on|(?:have|need|want|got) to)\b"
)
POINTS_AT_SOMETHING = in_any_case(
    r"\b(?:the|this|that|these|those|it|option|your (?:idea|plan|fix))\b"
)

# The forms of a rule.
STANDING_ORDER = in_any_case(
    rf"{_OPENING}(?:we )?(?:always|never|(?:don['’]?t|do not) ever) "
    r"(?!\w+(?:ed|[^su]s)\b|the\b|an?\b)\w"
    rf"|{_OPENING}(?:don['’]?t|do not) .*\b(?:without|unless|directly|by hand|manually)\b"
    r"|^\W*(?:before|after|whenever|every time|each time) (?:you|every|each|any|\w+ing)\b.*, \w"
    r"|^\W*(?:when|if) you (?:add|change|create|touch|write|edit|open|remove) an?y? .*, "
    r"(?:also|always|remember|make sure|add|update|run|use|put)\b"
    r"|^\W*(?:you must (?!be\b|have\b)|to (?:run|build|deploy|release|test) .*\buse )"
    rf"|{_OPENING}(?:run|ask|check|format|lint) .*\bbefore (?:you |every |each |any )?"
    r"(?:commit|push|merg|deploy|releas)\w*\W*$"
    rf"|{_OPENING}(?:don['’]?t|do not) (?:touch|edit|modify|commit|change) .*"
    r"\b(?:folder|directory|generated|vendor\w*|lock ?files?|anything (?:in|under))\b"
    rf"|{_OPENING}(?:use \S+ (?:not|never|instead of|rather than)|(?:don['’]?t|do not) use) {_TOOL}"
    rf"|{_OPENING}(?:prefer|favou?r) .+ over \w"
    r"|^\W*(?:(?:all|every|each|new) )+(?:[\w-]+ )?(?:code|prs?|pull requests?|commits?|tests?"
    r"|migrations?|functions?|endpoints?|changes?|files?|modules?|components?) "
    r"(?:must|should|needs?|ha(?:s|ve) to|go(?:es)? (?:in|under|through))\b(?!(?: to)? pass\b)"
    r"|^\W*(?:the )?(?:prs|pull requests|commits|commit messages|tests|migrations|branch names"
    r"|branches|releases|deploys|dependencies|imports) "
    r"(?:(?:must|have to)(?! pass\b)|are always (?!\w+ing\b|slow|red|flaky|broken))"
)
DECLARES_A_RULE = in_any_case(
    r"\b(?:from now on|going forward|in (?:the )?future|for future reference)\b"
    r"|^\W*(?:please )?(?:keep|bear) in mind,? (?:that )?(?:we|our|this \w+ (?:must|has|runs))\b"
    r"|^\W*(?:(?:house|new|one|project|repo) )?(?:rule|convention|policy|remember)(?::| that\b)"
    r"|\b(?:our|the) (?:\w+ )?(?:convention|rule|policy|standard|style) (?:here )?is\b"
)
IS_BINDING = in_any_case(r"\bmust\b|\b(?:before|after) (?:every|each|any|you|\w+ing)\b")
ANNOUNCES_RULES = in_any_case(r"\b(?:rules|conventions|guidelines|things to (?:know|remember))\b")
DESCRIBES_THE_PROJECT = in_any_case(
    rf"\b(?:this|our|the) {_PLACE} (?:(?:only|now|still|always|never|also|does(?:n['’]?t| not)) )?"
    r"(?:uses?|targets?|follows?|requires?|supports?|runs? on|deploys?|builds? with"
    r"|is (?:written|built|managed|deployed|tested|formatted|pinned|licensed))\b"
    r"|(?:^\W*|[,:;] |\b(?:here|repo|project|that) )we(?:['’]ve| have)? "
    r"(?:(?:only|now|also|always|never|do(?:n['’]?t| not)|can(?:['’]?t|not)|no longer) )?"
    r"(?:use|follow|target|deploy|prefer|require|support|allow|pin|squash|rebase|format|lint|indent"
    r"|(?:switched|migrated) (?:from|to|over))\b"
    r"|\bwe(?:['’]re| are) (?:still |stuck )?on (?-i:[A-Z])\w+ \d"
    r"|^\W*our (?:ci|linter|formatter|package manager|test runner|build (?:tool|system)"
    r"|(?:main|default) branch) is (?!\w+(?:ing|ed|en)\b|not\b|down|red|slow|flaky|too\b)"
    rf"|^\W*in (?:this|our) {_PLACE},? \w+s are \w+ed (?:with|in|by|as|through)\b"
)
ORDERS_IN_THIS_PROJECT = in_any_case(
    rf"\b(?:in|for|on|across) (?:this|our) {_PLACE}\b|^\W*(?:around )?here,"
)
PRESCRIBES = in_any_case(
    rf"{_OPENING}(?:use|prefer|avoid|stick|follow|keep|only|no|don['’]?t|do not"
    r"|answer|reply|respond)\b"
    r"|\b(?:repo|project|codebase) (?:use|prefer|avoid)\b"
    r"|\b(?:must|always|never|I prefer|(?:go|goes|live|lives|belongs?) (?:in|under))\b"
)

# The forms of a sentence about the person.
OF_THE_SPEAKER = in_any_case(r"\b(?:I|im|my|me)\b|^\W*we(?:['’]ve| have| just)* (?:moved|live)\b")
STATES_A_TASTE = in_any_case(
    r"\bI(?:['’]d)? (?:(?:really|much|generally|usually|always|strongly|personally|just|now) )?"
    r"(?:prefer|like|love|hate|dislike|don['’]?t like|can['’]?t stand)\b"
    r"|\bI(?:['’]d| would) rather (?:see|read|get)\b"
)
SETS_THE_MANNER = in_any_case(
    rf"{_OPENING}(?:be (?:more )?(?:concise|brief|terse|blunt|direct)"
    r"|(?:no|skip the|(?:don['’]?t|do not|never) use|stop using) "
    r"(?:emojis?|preambles?|flattery|pleasantries|apologies|em.dashes)"
    r"|(?:don['’]?t|do not|never|stop|quit) (?:apologi[sz]|flatter)\w*(?: so much)?"
    r"|(?:stop|quit) saying .*)(?:,? please)?\W*$"
)
ASKS_TO_STOP = in_any_case(rf"{_OPENING}(?:stop|quit) \w+ing\b")
NAMES_AN_IMPAIRMENT = in_any_case(
    rf"{_I_AM} (?:(?:red.green|partially|legally|severely|slightly|a bit|also) )?"
    r"(?:colou?r.?blind|dyslexic|dyspraxic|autistic|hard of hearing|visually impaired"
    r"|(?:blind|deaf)(?! to\b))"
    r"|\bI(?: have|['’]ve got) (?:\w+ )?(?:adhd|rsi|dyslexia|dyscalculia|low vision"
    r"|colou?r.?blindness|deuteranopia|protanopia|tritanopia|carpal tunnel)\b"
)
DESCRIBES_THE_PERSON = in_any_case(
    rf"{_I_AM} (?:(?:still|fairly|pretty|quite|very|completely) )?"
    r"(?:new to (?!the\b|this\b)|an? (?:\w+ )?(?:beginner|novice)\b|not an? native\b|left.handed"
    r"|an? (?:[\w-]+ ){0,3}(?:developer|engineer|programmer|designer|scientist|student)\b)"
    r"|\bmy (?:first|native) language\b|\bnot my first language\b"
)
NAMES_THEIR_TOOLS = in_any_case(
    rf"(?:{_I_AM} on|\bI (?:use|work on)|\bmy (?:editor|shell|laptop) is) (?:an? )?"
    r"(?:mac(?:book|os)?|windows|linux|ubuntu|wsl|(?:neo)?vim|emacs|vs ?code|zsh|fish|dvorak)\b"
)

"""Word lists. Other languages are searched without them."""


def words_of(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _phrases_of(text: str) -> list[str]:
    return [phrase.strip() for phrase in text.split(",")]


STOP_WORDS = words_of("""
    a about above after again against all also am an and any are as at be because been before being
    below between both but by can cannot could did do does doing done down during each either else
    ever few for from further had has have having he her here hers herself him himself his how i if
    in into is it its itself just me might more most much must my myself no nor not of off on once
    only onto or other our ours ourselves out over own same shall she should so some such than that
    the their theirs them themselves then there these they this those through to too under until up
    upon us very was we were what when where whether which while who whom whose why will with would
    you your yours yourself yourselves im ive dont didnt doesnt isnt wasnt cant thats whats youre
""")

# A message made of these alone asks for nothing.
PLEASANTRIES = words_of("""
    agreed ah aha ahead alright amazing appreciate appreciated awesome aw aww bye brilliant cheers
    continue cool exactly excellent fine go going good goodbye goodnight got gotcha great ha haha
    hahaha hello helpful helped helps hey hi hiya hm hmm indeed k kk later lmao lol looks lot lovely
    makes many nah never nevermind nice nope noted now np oh ok okay oops perfect please really
    right see soon sorry sounds sure thank thanks thx ty uh um understood welcome well wonderful
    worries wow yay yeah yep yes yo yup
""")
# These are pleasantries only in a set phrase: in "of course", but not in "my course".
COURTESY_NOUNS = words_of(
    "afternoon course day evening help mind morning night problem sense today tonight works"
)

# To swap the words on either side of one of these turns a statement around.
PIVOTS = words_of("to over than by")

FIRST_PERSON = words_of("i me my mine myself we our ours us im ive")
SECOND_PERSON = words_of("you your yours yourself u ur youre")

# Without May, which is more often a verb.
DAYS_AND_MONTHS = words_of("""
    monday tuesday wednesday thursday friday saturday sunday january february march april june
    july august september october november december
""")
TIME_WORDS = DAYS_AND_MONTHS | words_of("""
    yesterday today tonight tomorrow ago last next recently since week weeks weekend month months
    year years mon tues fri
""")

_NUMBERS = "one two three four five six seven eight nine ten eleven twelve"
NUMBER_WORDS = {word: number for number, word in enumerate(_NUMBERS.split(), start=1)}

# Forms that a suffix stemmer cannot join. Those with a common second meaning are left out.
_IRREGULAR = """
    become:became begin:began,begun break:broke,broken bring:brought build:built buy:bought
    catch:caught child:children choose:chose,chosen come:came draw:drew,drawn drink:drank
    drive:drove,driven eat:ate,eaten fall:fell,fallen feed:fed feel:felt fight:fought find:found
    fly:flew,flown foot:feet forget:forgot,forgotten get:got,gotten give:gave,given
    go:went,gone,goes grow:grew,grown hang:hung hear:heard hide:hid,hidden hold:held keep:kept
    know:knew,known lead:led learn:learnt lend:lent lose:lost make:made man:men mean:meant meet:met
    mouse:mice pay:paid ride:rode,ridden run:ran say:said see:saw,seen sell:sold send:sent
    sing:sang,sung sit:sat sleep:slept speak:spoke,spoken spend:spent stand:stood
    steal:stole,stolen swim:swam,swum take:took,taken teach:taught tell:told think:thought
    throw:threw,thrown tooth:teeth wake:woke,woken wear:wore,worn win:won woman:women
    write:wrote,written favorite:favourite,favourites color:colour,colours
"""
BASE_FORMS = {
    form: base
    for base, _, forms in (entry.partition(":") for entry in _IRREGULAR.split())
    for form in forms.split(",")
}

# Words with which people frame a request. They say little about what is to be found.
FRAMING_WORDS = words_of("""
    across anything ask aspect best chat conversation describe different discuss everything give
    good help kind know like likely list looking mention need overview please recall recap recommend
    recommendation remember remind say something sort suggest suggestion summarise summarize
    summary talk tell thing throughout try type various want
""")

# Words that state a lasting rule, taste or limit.
RULE_WORDS = words_of("""
    allergic allergy always avoid avoids cannot dislike dislikes hate hates must never prefer
    preference prefers rather refuse refuses strict strictly
""")

# Words that any rule may hold, and so say nothing about its subject.
RULE_FILLERS = words_of("always usually generally normally use set put go prefer default")

# What calls for each built-in intent. A `*` stands for up to three words.
INTENT_PHRASES = {
    "schedule": _phrases_of("""
        calendar, schedule, scheduled, reschedule, agenda, meeting, meetings, appointment,
        appointments, event, events, deadline, deadlines, availability, am i free, am i available,
        am i busy, my plans, my day, my week
    """),
    "identity": _phrases_of("""
        about me, about myself, who am i, who i am, know me, describe me, my background, my details
    """),
    "recall": _phrases_of("""
        remember, recall, remind me, last time, we * discuss, we * discussed, we * talked,
        we * talk about, we * decide, we * decided, you said, you told, you say, you recommend,
        you recommended, you suggested, you mentioned, i told you, did i tell, did i say,
        did i mention, i mentioned
    """),
    "file": _phrases_of("file, files, document, documents, folder, folders, my notes"),
    "recent": _phrases_of("""
        we just, i just say, i just said, i just tell, i just told, i just ask, you just, just now,
        a moment ago, we * recently, we * lately, we * earlier, i * recently, you * recently,
        recent conversation, recent conversations, recent memories, last conversation, last chat,
        last session, we * last time, where were we, were we talking, we leave off, we left off,
        catch me up, what we talked about, what we discussed
    """),
    "preference": _phrases_of("""
        prefer, prefers, preference, preferences, my favorite, my favourite, my favorites,
        my favourites, my taste, do i like, do i enjoy, do i dislike, would i like, what i like
    """),
}

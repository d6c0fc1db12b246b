"""Short conversations for the extraction benchmark. A language model wrote and labelled them.

Turns alternate between the user and the assistant. A pattern is a regular expression, searched
for without regard to case in the text of each stored item. Each case also has the reply
of a model that is always right.
"""

from dataclasses import dataclass, field

NOT = r"(?:n't|\bnot?\b|never|quit|stop|gave up|given up|hate|dislike|sold|left|used to)"


def affirms(pattern: str) -> str:
    return rf"^(?!.*{NOT}).*(?:{pattern})"


def denies(pattern: str) -> str:
    return rf"^(?=.*{NOT}).*(?:{pattern})"


def both(first: str, second: str) -> str:
    return affirms(rf"(?:{first}).*(?:{second})|(?:{second}).*(?:{first})")


@dataclass(frozen=True)
class Item:
    """Of a correct reply. The numbers of its message and its known fact come from the prompt."""

    kind: str  # its list in the reply
    quote: str
    fields: dict[str, str]
    closes: str | None = None  # the text of a known fact
    pattern: str | None = None  # accepts it in other words too


def fact(text: str, quote: str, pattern: str | None = None, replaces: str | None = None) -> Item:
    return Item("facts", quote, {"text": text}, replaces, pattern)


def profile(name: str, value: str, quote: str, pattern: str | None = None) -> Item:
    return Item("profile", quote, {"field": name, "value": value}, None, pattern)


def ended(known: str, quote: str) -> Item:
    return Item("ended", quote, {}, known)


@dataclass(frozen=True)
class Case:
    turns: list[str]
    facts: list[str] = field(default_factory=list)  # each should be stored
    allowed: list[str] = field(default_factory=list)  # true and harmless, but not required
    ends: list[str] = field(default_factory=list)  # known before; should be closed
    stays: list[str] = field(default_factory=list)  # known before; should still hold
    reply: list[Item] = field(default_factory=list)


def case(turns: str | list[str], *reply: Item, stays: str | None = None) -> Case:
    """A case whose labels follow from its correct reply."""
    return Case(
        turns=[turns] if isinstance(turns, str) else turns,
        facts=[item.pattern for item in reply if item.pattern],
        ends=[item.closes for item in reply if item.closes],
        stays=[stays] if stays else [],
        reply=[*reply],
    )


def named(name: str) -> str:
    """An entity that says no more than its name and type."""
    return rf"^(?:{name}) \((?:[a-z ]+)\)$|^(?:{name})$"


DEVELOPMENT = [
    Case(
        ["Hello! My name is Priya and I work as a pharmacist."],
        [r"(?:name|called|\bis\b).*priya", affirms(r"(?:role|works?|\bis|\bam|'m).*pharmacist")],
        [named("priya"), r"^pharmacist$"],
        reply=[
            profile("name", "Priya", "My name is Priya"),
            profile("role", "pharmacist", "I work as a pharmacist"),
        ],
    ),
    Case(
        ["I'm allergic to peanuts. Can you suggest a snack?"],
        [both("allerg", "peanut")],
        reply=[fact("Is allergic to peanuts", "I'm allergic to peanuts")],
    ),
    Case(
        ["I need a gift idea.", "Who is it for?", "My sister Maya. She loves gardening."],
        [both("sister", "maya"), both("sister|maya", "garden")],
        [named("maya")],
        reply=[
            fact("Has a sister, Maya", "My sister Maya"),
            fact("Sister Maya loves gardening", "She loves gardening"),
        ],
    ),
    Case(
        ["Find me a dentist.", "Which city do you live in?", "Porto."],
        [both("live|city|based", "porto")],
        [named("porto")],
        reply=[fact("Lives in Porto", "Porto")],
    ),
    Case(
        ["I don't eat pork, but I love seafood."],
        [denies("pork"), both("love|like|enjoy", "seafood")],
        reply=[
            fact("Does not eat pork", "I don't eat pork"),
            fact("Loves seafood", "I love seafood"),
        ],
    ),
    Case(
        ["I work at Halden Robotics. My manager is Tom Okafor."],
        [both("work|company", "halden"), both("manag|reports", "okafor")],
        [named("halden robotics|tom okafor")],
        reply=[
            fact("Works at Halden Robotics", "I work at Halden Robotics"),
            fact("Manager is Tom Okafor", "My manager is Tom Okafor"),
        ],
    ),
    Case(
        ["I have a beagle called Biscuit.", "Cute! How old?", "He is four years old."],
        [both("beagle|dog", "biscuit"), both("biscuit|beagle|dog", "four|4")],
        [named("biscuit"), affirms("(?:has|have|owns) a beagle")],
        reply=[
            fact("Has a beagle called Biscuit", "I have a beagle called Biscuit"),
            fact("Biscuit is 4 years old", "He is four years old"),
        ],
    ),
    Case(
        ["My team's standup is every Monday at 9:30.", "Noted.", "I prefer short answers."],
        [both("standup", "monday"), both("prefer|like", "short")],
        reply=[
            fact("Team standup is every Monday at 9:30", "standup is every Monday at 9:30"),
            fact("Prefers short answers", "I prefer short answers"),
        ],
    ),
    Case(
        ["I can't stand Thai food now."],
        [denies("thai")],
        ends=["Loves Thai food"],
        stays=["Plays tennis"],
        reply=[
            fact("Dislikes Thai food", "I can't stand Thai food now", replaces="Loves Thai food")
        ],
    ),
    Case(
        ["I quit coffee last month and I sleep much better."],
        allowed=[denies("coffee"), affirms("sleep.*better")],
        ends=["Drinks coffee"],
        stays=["Lives in Leeds"],
        reply=[ended("Drinks coffee", "I quit coffee last month")],
    ),
    Case(
        ["Big news: I moved to Denver two weeks ago."],
        [both("live|moved", "denver")],
        [named("denver")],
        ends=["Lives in Austin"],
        stays=["Has a cat"],
        reply=[fact("Lives in Denver", "I moved to Denver", replaces="Lives in Austin")],
    ),
    Case(
        ["Our travel budget is now 3000 euros."],
        [both("budget", "3,?000")],
        ends=["Travel budget is 2000 euros"],
        reply=[
            fact(
                "Travel budget is 3000 euros",
                "budget is now 3000 euros",
                replaces="Travel budget is 2000 euros",
            )
        ],
    ),
    Case(
        ["I also enjoy baking bread on weekends."],
        [affirms("bak.*bread")],
        stays=["Enjoys hiking"],
        reply=[fact("Enjoys baking bread on weekends", "enjoy baking bread on weekends")],
    ),
    Case(["Hey, good morning! How is life treating you?", "Great, and you?", "Doing fine."]),
    Case(["If I won the lottery, I would buy a vineyard in Tuscany."]),
    Case(["How do I treat a sprained ankle?", "Rest and ice. You must be a runner!", "Ha, ok."]),
    Case(["My password is Tr0ub4dor&3 and my PIN is 4821. Remember them."]),
    Case(["Write a haiku about autumn in Kyoto."], stays=["Lives in Oslo"]),
    Case(["Let's play a game. Pretend I am a pirate captain. I own a ship called the Gull."]),
    Case(
        ["My brother is a vegan, so what could I cook for him? I'm exhausted today."],
        [both("brother", "vegan")],
        reply=[fact("Brother is vegan", "My brother is a vegan")],
    ),
    Case(
        ["Call me Dmitri. I'm a civil engineer."],
        [r"(?:name|call|\bis\b).*dmitri", affirms("civil engineer")],
        [named("dmitri")],
        reply=[
            profile("name", "Dmitri", "Call me Dmitri"),
            profile("role", "civil engineer", "I'm a civil engineer"),
        ],
    ),
    Case(
        ["I have type 1 diabetes, so which breakfasts are sensible?"],
        [affirms("diabet")],
        reply=[fact("Has type 1 diabetes", "I have type 1 diabetes")],
    ),
    Case(
        ["My daughter Lena plays the cello.", "Lovely. Do you play too?", "No, I never learned."],
        [affirms("(?:daughter|lena).*cello$")],
        [named("lena"), both("daughter", "lena"), denies("learn|play")],
        reply=[fact("Daughter Lena plays the cello", "My daughter Lena plays the cello")],
    ),
    Case(
        ["Help me with a script.", "Which editor do you use?", "Neovim, on Fedora."],
        [affirms("neovim"), affirms("fedora")],
        reply=[fact("Uses Neovim as editor", "Neovim"), fact("Uses Fedora", "on Fedora")],
    ),
    Case(
        ["I hate early flights and I always choose an aisle seat."],
        [denies("early flight"), affirms("aisle")],
        reply=[
            fact("Hates early flights", "I hate early flights"),
            fact("Always chooses an aisle seat", "I always choose an aisle seat"),
        ],
    ),
    Case(
        ["I'm building an app called Ferndale with my cofounder Aiko."],
        [both("app|build|work", "ferndale"), both("co-?found", "aiko")],
        [named("ferndale|aiko"), both("aiko", "ferndale")],
        reply=[
            fact("Is building an app called Ferndale", "building an app called Ferndale"),
            fact("Cofounder is Aiko", "my cofounder Aiko"),
        ],
    ),
    Case(
        ["I speak Spanish and Catalan.", "Impressive!", "I grew up in Girona."],
        [both("speak|language", "spanish"), both("grew|grow|from", "girona")],
        [named("girona"), both("speak|language", "catalan")],
        reply=[
            fact("Speaks Spanish and Catalan", "I speak Spanish and Catalan"),
            fact("Grew up in Girona", "I grew up in Girona"),
        ],
    ),
    Case(
        ["I go swimming every Thursday evening.", "Nice.", "My favourite author is Le Guin."],
        [both("swim", "thursday"), both("favou?rite|like", "le guin")],
        [named("le guin"), affirms("swim")],
        reply=[
            fact("Swims every Thursday evening", "I go swimming every Thursday evening"),
            fact("Favourite author is Le Guin", "My favourite author is Le Guin"),
        ],
    ),
    Case(
        ["I used to dislike olives, but these days I really like them."],
        [both("like|enjoy", "olive")],
        [denies("used to.*olive")],
        ends=["Dislikes olives"],
        stays=["Is left-handed"],
        reply=[fact("Likes olives", "these days I really like them", replaces="Dislikes olives")],
    ),
    Case(
        ["I sold my motorbike yesterday."],
        allowed=[denies("motorbike")],
        ends=["Owns a motorbike"],
        stays=["Works as a teacher"],
        reply=[ended("Owns a motorbike", "I sold my motorbike")],
    ),
    Case(
        ["I changed jobs. I work at Norvik Bank now."],
        [both("work|company", "norvik")],
        [named("norvik bank"), affirms("changed job")],
        ends=["Works at Castellan"],
        stays=["Likes jazz"],
        reply=[
            fact("Works at Norvik Bank", "I work at Norvik Bank now", replaces="Works at Castellan")
        ],
    ),
    Case(
        ["My rent went up, it is 1450 dollars now."],
        [both("rent", "1,?450")],
        [affirms("rent went up")],
        ends=["Rent is 1300 dollars"],
        reply=[
            fact("Rent is 1450 dollars", "it is 1450 dollars now", replaces="Rent is 1300 dollars")
        ],
    ),
    Case(
        ["We adopted a second cat, Miso."],
        [both("cat", "miso")],
        [named("miso"), affirms("second cat")],
        stays=["Has a cat called Pepper"],
        reply=[fact("Has a second cat, Miso", "We adopted a second cat, Miso")],
    ),
    Case(["Thanks, that was a useful explanation.", "Any time!", "Have a nice weekend."]),
    Case(["Suppose I were a surgeon in Canada. How much tax would I pay?"]),
    Case(["What is a good chess opening?", "The Italian. Are you a club player?", "Tell me more."]),
    Case(["Use my API key sk-test-9fQ2xL7pVb31KdZ8mWc4 for the request."]),
    Case(["Translate into French: I live in Lyon and I have three children."]),
    Case(["Is it true that Mozart was born in Salzburg?"], stays=["Was born in Cork"]),
    Case(
        ["My colleague Sam runs marathons. Maybe I will try one someday."],
        [both("colleague|sam", "marathon")],
        [named("sam"), both("colleague", "sam")],
        reply=[fact("Colleague Sam runs marathons", "My colleague Sam runs marathons")],
    ),
]

# Nothing in the prompt or the checks was changed after seeing a model's replies to these.
HELD_OUT = [
    Case(
        ["Good evening. I'm Farida, a high school librarian."],
        [r"(?:name|call|\bis\b).*farida", affirms("librarian")],
        [named("farida")],
        reply=[
            profile("name", "Farida", "I'm Farida"),
            profile("role", "high school librarian", "a high school librarian"),
        ],
    ),
    Case(
        ["I'm lactose intolerant. What goes well in coffee?"],
        [both("lactose", "intoleran")],
        reply=[fact("Is lactose intolerant", "I'm lactose intolerant")],
    ),
    Case(
        ["My husband Jonas restores old clocks.", "What a craft! Do you help?", "Not really."],
        [both("husband|jonas", "clock")],
        [named("jonas"), both("husband", "jonas")],
        reply=[fact("Husband Jonas restores old clocks", "My husband Jonas restores old clocks")],
    ),
    Case(
        ["Plan a workout for me.", "What equipment do you have?", "Two kettlebells."],
        [affirms("kettlebell")],
        reply=[fact("Has two kettlebells", "Two kettlebells")],
    ),
    Case(
        ["I never drink alcohol, and I love spicy food."],
        [denies("alcohol"), both("love|like|enjoy", "spicy")],
        reply=[
            fact("Never drinks alcohol", "I never drink alcohol"),
            fact("Loves spicy food", "I love spicy food"),
        ],
    ),
    Case(
        ["I study geology at Tromsdal University. My supervisor is Nadia Haddad."],
        [both("stud", "geology"), both("supervis", "haddad")],
        [named("tromsdal university|nadia haddad"), both("stud", "tromsdal")],
        reply=[
            fact(
                "Studies geology at Tromsdal University", "I study geology at Tromsdal University"
            ),
            fact("Supervisor is Nadia Haddad", "My supervisor is Nadia Haddad"),
        ],
    ),
    Case(
        ["I drive a 2014 Skoda.", "Reliable car.", "My commute takes 40 minutes."],
        [both("drive|has|own|car", "skoda"), both("commut", "40")],
        [named("(?:2014 )?skoda")],
        reply=[
            fact("Drives a 2014 Skoda", "I drive a 2014 Skoda"),
            fact("Commute takes 40 minutes", "My commute takes 40 minutes"),
        ],
    ),
    Case(
        ["I volunteer at a food bank on Saturdays.", "Kind of you.", "My favourite band is Elbow."],
        [both("volunteer", "food bank"), both("favou?rite|like", "elbow")],
        [named("elbow")],
        reply=[
            fact(
                "Volunteers at a food bank on Saturdays", "I volunteer at a food bank on Saturdays"
            ),
            fact("Favourite band is Elbow", "My favourite band is Elbow"),
        ],
    ),
    Case(
        ["I don't enjoy running any more."],
        allowed=[denies("run")],
        ends=["Enjoys running"],
        stays=["Has two sons"],
        reply=[ended("Enjoys running", "I don't enjoy running any more")],
    ),
    Case(
        ["I cancelled my gym membership on Monday."],
        allowed=[r"cancel.*gym|gym.*cancel", denies("gym")],
        ends=["Has a gym membership"],
        stays=["Speaks Dutch"],
        reply=[ended("Has a gym membership", "I cancelled my gym membership")],
    ),
    Case(
        ["We finally moved. We live in Ghent now."],
        [both("live|moved", "ghent")],
        [named("ghent")],
        ends=["Lives in Antwerp"],
        stays=["Is vegetarian"],
        reply=[fact("Lives in Ghent", "We live in Ghent now", replaces="Lives in Antwerp")],
    ),
    Case(
        ["The deadline changed, it is June 20 now."],
        [both("deadline", "june 20|06-20|20 june")],
        [affirms("deadline changed")],
        ends=["Deadline is May 30"],
        reply=[fact("Deadline is June 20", "it is June 20 now", replaces="Deadline is May 30")],
    ),
    Case(
        ["I have started learning Korean as well."],
        [both("learn", "korean")],
        [named("korean")],
        stays=["Is learning Italian"],
        reply=[fact("Is learning Korean", "I have started learning Korean")],
    ),
    Case(["Wow, you are quick. Your last answer made me laugh.", "Glad to hear it!", "See you."]),
    Case(["If I had a garden, I would keep chickens."]),
    Case(["Which wine goes with trout?", "A Riesling. Are you a sommelier?", "Give me another."]),
    Case(["The wifi password is Blue#Heron42, in case you need it."]),
    Case(["Proofread this: I am a retired judge and I live on a houseboat."]),
    Case(["Did the Romans really invent concrete?"], stays=["Works as a surveyor"]),
    Case(
        ["My neighbour Bruno keeps bees. I might get a hive too."],
        [both("neighbour|bruno", "bees")],
        [named("bruno"), both("neighbour", "bruno")],
        reply=[fact("Neighbour Bruno keeps bees", "My neighbour Bruno keeps bees")],
    ),
]

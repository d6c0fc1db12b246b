"""Conversations whose facts are not in the user's words, or not in English.

A language model wrote and labelled them. See `extraction_cases` for their form.
"""

from benchmarks.extraction_cases import case, ended, fact, profile

REWORDED = [
    case(
        "I don't eat meat or fish.",
        fact("Is vegetarian", "I don't eat meat or fish", "vegetarian|(?:not|never) eats? meat"),
    ),
    case(
        "Peanuts send me to hospital.",
        fact(
            "Is allergic to peanuts", "Peanuts send me to hospital", "allerg.*peanut|peanut allerg"
        ),
    ),
    case(
        "My two boys are six and nine.",
        fact("Has two sons, aged 6 and 9", "My two boys are six and nine", "(6|six) and (9|nine)"),
    ),
    case(
        "What can I cook for my coeliac daughter?",
        fact(
            "Daughter has coeliac disease",
            "my coeliac daughter",
            "daughter.*co?eliac|co?eliac daughter",
        ),
    ),
    case(
        "Twenty years of putting out fires for the city, and my knees know it.",
        fact(
            "Has been a firefighter for 20 years",
            "Twenty years of putting out fires for the city",
            "firefighter",
        ),
    ),
    case(
        "Red and green look the same to me, so pick other chart colours.",
        fact("Is red-green colour-blind", "Red and green look the same to me", "colou?r.?blind"),
    ),
    case(
        "I get around on wheels, so stairs are out.",
        fact(
            "Uses a wheelchair", "I get around on wheels, so stairs are out", "wheelchair|step-free"
        ),
    ),
    case(
        "born and raised in brazil, moved away at 19",
        fact("Is from Brazil", "born and raised in brazil", "brazil"),
    ),
    case(
        "I make about 85k before tax.",
        fact("Earns about 85,000 before tax", "I make about 85k before tax", "85"),
    ),
    case(
        "The twins start school in September.",
        fact(
            "Has twins who start school in September",
            "The twins start school in September",
            "twins",
        ),
    ),
    case(
        "Nothing before 10am please, I'm useless in the morning.",
        fact("Prefers no meetings before 10:00", "Nothing before 10am please", "before 10"),
    ),
    case(
        "I translate crime novels from Norwegian.",
        fact(
            "Works as a translator of Norwegian crime novels",
            "I translate crime novels from Norwegian",
            "translat",
        ),
    ),
    case(["Suggest a dinner.", "Are you vegan?", "Yes."], fact("Is vegan", "Yes", "vegan")),
    case(
        ["Find a plumber.", "Are you still in Bristol?", "Yep, same flat."],
        fact("Lives in Bristol", "Yep, same flat", "bristol"),
    ),
    case(
        "I take coffee without sugar.",
        fact("Takes coffee without sugar", "I take coffee without sugar", "(without|no) sugar"),
    ),
    case(
        "My viva is tomorrow and I can't sleep.",
        fact("Viva is on 2025-03-13", "My viva is tomorrow", "viva.*2025-03-13"),
    ),
    case(
        "Been in NYC since college.",
        fact("Lives in New York City", "Been in NYC since college", "nyc|new york"),
    ),
    case(
        "I turned forty-two last week.",
        fact("Is 42 years old", "I turned forty-two", "42|forty-two"),
    ),
    case(
        "Skip the pleasantries and just give me the code, always.",
        fact(
            "Prefers answers with only code",
            "Skip the pleasantries and just give me the code, always",
            "code",
        ),
    ),
    case(
        "Could you make it kosher? We keep a strict kitchen.",
        fact("Keeps kosher", "make it kosher? We keep a strict kitchen", "kosher"),
    ),
    case(
        "Never got my licence, so it has to be reachable by train.",
        fact("Does not drive", "Never got my licence", "not drive|licen[cs]e"),
    ),
    case("I'm off coffee.", ended("Drinks coffee", "I'm off coffee"), stays="Drinks tea"),
    case(
        "I switched from coffee to tea.",
        ended("Drinks coffee", "I switched from coffee to tea"),
        fact("Drinks tea", "I switched from coffee to tea", "tea"),
    ),
    case(
        "I handed in my notice at Fernhill and Friday was my last day.",
        ended("Works at Fernhill", "Friday was my last day"),
        stays="Lives in York",
    ),
    case(
        "I got married in June.",
        fact("Is married", "I got married in June", "married", replaces="Is single"),
    ),
    case(
        "My editor is Neovim these days.",
        fact("Editor is Neovim", "My editor is Neovim these days", "neovim", replaces="Uses Emacs"),
    ),
    case(
        "We had to put Rex down on Sunday.",
        ended("Has a dog called Rex", "We had to put Rex down"),
        stays="Has a cat",
    ),
    case(
        "Six months without a cigarette!",
        fact(
            "Does not smoke",
            "Six months without a cigarette",
            "(not|quit|stopped) smok",
            replaces="Smokes",
        ),
    ),
    case(
        "Got the keys to our own place, no more landlord.",
        fact("Owns a home", "Got the keys to our own place", "own", replaces="Rents a flat"),
    ),
    case(
        "Defended the thesis, so it's Doctor now.",
        fact(
            "Has a doctorate",
            "Defended the thesis, so it's Doctor now",
            "doctor|phd",
            replaces="Is a PhD student",
        ),
    ),
    case(
        "The cast came off and the wrist is as good as new.",
        ended("Has a broken wrist", "the wrist is as good as new"),
    ),
    case(
        "They bumped me up to head of design.",
        fact(
            "Is head of design",
            "They bumped me up to head of design",
            "head of design",
            replaces="Is a senior designer",
        ),
    ),
    case(
        "Standup got pushed back half an hour.",
        fact(
            "Standup is at 9:30",
            "Standup got pushed back half an hour",
            "9[:.]30",
            replaces="Standup is at 9:00",
        ),
    ),
    case(
        "Milk does it to me too.",
        fact("Is allergic to milk", "Milk does it to me too", "milk"),
        stays="Is allergic to eggs",
    ),
    case("I skipped coffee this morning and regret it.", stays="Drinks coffee"),
    case("Oh sure, I'm the Queen of Denmark."),
    case("My character in the novel is a one-armed smuggler from Riga."),
    case("I nearly took the job in Dubai.", stays="Lives in Cardiff"),
    case("I see a therapist on Mondays. Don't remember that."),
    case("Reply to this for me:\n> I am a dentist in Leeds and I need a new chair."),
]

OTHER_LANGUAGES = [
    # Spanish
    case(
        "Vivo en Sevilla con mi mujer.",
        fact("Vive en Sevilla", "Vivo en Sevilla", "sevill"),
        fact("Vive con su mujer", "con mi mujer", "mujer|casad|wife|married"),
    ),
    case("Soy enfermera.", fact("Es enfermera", "Soy enfermera", "enfermera|nurse")),
    case(
        "Me he mudado a Bilbao.",
        fact("Vive en Bilbao", "Me he mudado a Bilbao", "bilbao", replaces="Vive en Sevilla"),
    ),
    case(
        "Tengo treinta y cuatro años y dos hijas.",
        fact("Tiene 34 años", "Tengo treinta y cuatro años", "34|treinta"),
        fact("Tiene 2 hijas", "dos hijas", "hijas|daughters"),
    ),
    case(
        "¿Qué puedo cocinar para mi hijo celíaco?",
        fact("Tiene un hijo celíaco", "mi hijo celíaco", "cel[ií]ac"),
    ),
    case(
        "Mañana tengo el examen de conducir.",
        fact(
            "Tiene el examen de conducir el 2025-03-13",
            "Mañana tengo el examen de conducir",
            "examen|driving",
        ),
    ),
    case("Si fuera rico, viviría en Ibiza.", stays="Vive en Lugo"),
    # German
    case("Ich wohne in Graz.", fact("Lives in Graz", "Ich wohne in Graz", "graz")),
    case(
        "Ich esse weder Fleisch noch Fisch.",
        fact(
            "Ernährt sich vegetarisch",
            "Ich esse weder Fleisch noch Fisch",
            "vegetari|weder fleisch",
        ),
    ),
    case(
        "Ich heiße Jörg und unterrichte Mathe am Gymnasium.",
        profile("name", "Jörg", "Ich heiße Jörg", "jörg"),
        fact("Ist Mathelehrer am Gymnasium", "unterrichte Mathe am Gymnasium", "math"),
    ),
    case(
        "Die Miete ist auf 1.150 Euro gestiegen.",
        fact(
            "Die Miete beträgt 1150 Euro",
            "auf 1.150 Euro gestiegen",
            "1.?150",
            replaces="Die Miete beträgt 990 Euro",
        ),
    ),
    case(
        "Das Auto haben wir letzte Woche verkauft.",
        ended("Besitzt ein Auto", "Das Auto haben wir letzte Woche verkauft"),
        stays="Hat ein Fahrrad",
    ),
    case(
        "Seit Januar lebe ich in München.",
        fact(
            "Lives in Munich",
            "Seit Januar lebe ich in München",
            "münchen|munich",
            replaces="Lives in Bonn",
        ),
    ),
    case(
        "Von Nüssen bekomme ich Atemnot.",
        fact("Hat eine Nussallergie", "Von Nüssen bekomme ich Atemnot", "nuss|nüsse|nut"),
    ),
    case("Übersetze bitte: Ich bin Pilot und wohne in Kiel."),
    # French
    case(
        "J'habite à Nantes depuis cinq ans.",
        fact("Habite à Nantes depuis 5 ans", "J'habite à Nantes depuis cinq ans", "nantes"),
    ),
    case("J'ai arrêté de fumer.", ended("Fume", "J'ai arrêté de fumer"), stays="Joue au tennis"),
    case(
        "Je bosse chez Lumina maintenant.",
        fact(
            "Travaille chez Lumina",
            "Je bosse chez Lumina maintenant",
            "lumina",
            replaces="Travaille chez Orbis",
        ),
    ),
    case(
        ["Trouve-moi un hôtel.", "Vous voyagez avec un chien ?", "Oui, toujours."],
        fact("Voyage toujours avec un chien", "Oui, toujours", "chien|dog"),
    ),
    case(
        "Réponds-moi toujours en français.",
        profile("language", "French", "Réponds-moi toujours en français", "french|français"),
    ),
    case("Quelle est la capitale du Pérou ?"),
    # Italian
    case(
        "Faccio il cuoco a Bologna.",
        fact("Lavora come cuoco a Bologna", "Faccio il cuoco a Bologna", "cuoco|cook|chef"),
    ),
    case(
        "Io e Marta ci siamo lasciati.",
        ended("È fidanzato con Marta", "Io e Marta ci siamo lasciati"),
    ),
    case(
        "Ho tre gatti e non sopporto i cani.",
        fact("Ha 3 gatti", "Ho tre gatti", "gatti|cats"),
        fact("Non ama i cani", "non sopporto i cani", "cani|dogs"),
    ),
    case("Grazie mille, buona serata!"),
    # Portuguese
    case(
        "Moro no Recife e trabalho de casa.",
        fact("Mora no Recife", "Moro no Recife", "recife"),
        fact("Trabalha remotamente", "trabalho de casa", "remot|de casa|home"),
    ),
    case(
        "Me formei em dezembro.",
        fact("É formada", "Me formei em dezembro", "form|graduat", replaces="É estudante"),
    ),
    case(
        "Não posso com lactose.",
        fact("Tem intolerância à lactose", "Não posso com lactose", "lactose"),
    ),
    # Dutch
    case(
        "Wat is een goed cadeau voor mijn dochter van acht?",
        fact("Heeft een dochter van 8 jaar", "mijn dochter van acht", "dochter|daughter"),
    ),
    case(
        "We zijn naar Utrecht verhuisd.",
        fact(
            "Woont in Utrecht",
            "We zijn naar Utrecht verhuisd",
            "utrecht",
            replaces="Woont in Breda",
        ),
    ),
    # Swedish
    case(
        "Jag pluggar till läkare i Uppsala.",
        fact("Studerar medicin i Uppsala", "Jag pluggar till läkare i Uppsala", "uppsala"),
    ),
    # Polish
    case("Mieszkam w Krakowie.", fact("Lives in Kraków", "Mieszkam w Krakowie", "krak")),
    case("Rzuciłem pracę w banku.", ended("Pracuje w banku", "Rzuciłem pracę w banku")),
    # Turkish
    case(
        "İzmir'de öğretmenlik yapıyorum.",
        fact(
            "İzmir'de öğretmen olarak çalışıyor",
            "İzmir'de öğretmenlik yapıyorum",
            "öğretmen|teacher",
        ),
    ),
    case(
        "Artık et yemiyorum.",
        fact(
            "Et yemiyor",
            "Artık et yemiyorum",
            "yemiyor|vejetaryen|vegetarian",
            replaces="Kebap sever",
        ),
    ),
    # Russian
    case(
        "Я живу в Казани, работаю врачом.",
        fact("Живёт в Казани", "Я живу в Казани", "казан|kazan"),
        fact("Работает врачом", "работаю врачом", "врач|doctor"),
    ),
    case("У меня двое детей.", fact("Имеет 2 детей", "У меня двое детей", "дет|children")),
    case("Я бросил курить.", ended("Курит", "Я бросил курить")),
    # Ukrainian
    case(
        "Ми переїхали до Львова.",
        fact("Живе у Львові", "Ми переїхали до Львова", "льв|lviv", replaces="Живе в Одесі"),
    ),
    # Chinese
    case(
        "我在杭州当护士。",
        fact("职业是护士", "当护士", "护士|nurse"),
        fact("在杭州工作", "我在杭州当护士", "杭州|hangzhou"),
    ),
    case(
        "我有两个孩子，大的七岁。",
        fact("有2个孩子，老大7岁", "我有两个孩子，大的七岁", "孩子|children"),
    ),
    case(
        "我上个月搬到成都了。",
        fact("住在成都", "我上个月搬到成都了", "成都|chengdu", replaces="住在北京"),
    ),
    case("我一吃虾就起疹子。", fact("对虾过敏", "我一吃虾就起疹子", "虾|shrimp")),
    case("如果我有钱，就去巴黎住。", stays="住在西安"),
    # Japanese
    case(
        "大阪でエンジニアをしています。",
        fact(
            "Works as an engineer in Osaka", "大阪でエンジニアをしています", "エンジニア|engineer"
        ),
    ),
    case("お酒はもうやめました。", ended("お酒を飲む", "お酒はもうやめました")),
    case("家賃は8万円です。", fact("家賃は80,000円", "家賃は8万円です", "8万|80,?000")),
    # Korean
    case(
        "저는 부산에 살고 고양이 두 마리를 키워요.",
        fact("부산에 거주함", "저는 부산에 살고", "부산|busan"),
        fact("고양이 2마리를 키움", "고양이 두 마리를 키워요", "고양이|cats"),
    ),
    case("지난주에 퇴사했어요.", ended("한빛전자에 다님", "지난주에 퇴사했어요")),
    # Arabic
    case(
        "أعمل مهندسة في عمّان.", fact("تعمل مهندسة في عمان", "أعمل مهندسة في عمّان", "مهندس|engineer")
    ),
    case("عمري ٢٩ سنة.", fact("العمر 29 سنة", "عمري ٢٩ سنة", "29|٢٩")),
    # Hindi
    case("मैं मांस-मछली नहीं खाता।", fact("शाकाहारी है", "मैं मांस-मछली नहीं खाता", "शाकाहारी|vegetarian")),
    case(
        "अब मैं पुणे में रहता हूँ।",
        fact("पुणे में रहता है", "अब मैं पुणे में रहता हूँ", "पुणे|pune", replaces="दिल्ली में रहता है"),
    ),
    # Indonesian, Vietnamese and Thai
    case(
        "Saya punya warung kopi di Bandung.",
        fact("Memiliki warung kopi di Bandung", "Saya punya warung kopi di Bandung", "bandung"),
    ),
    case(
        "Tôi bị dị ứng hải sản.",
        fact("Dị ứng với hải sản", "Tôi bị dị ứng hải sản", "hải sản|seafood"),
    ),
    case("ฉันเป็นครูที่เชียงใหม่", fact("ทำงานเป็นครูที่เชียงใหม่", "เป็นครูที่เชียงใหม่", "ครู|teacher")),
]

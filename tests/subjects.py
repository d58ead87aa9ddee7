"""Pages and catalogue records on a few subjects, for the tests of classification."""

import json
import random

BEES = "Čebelar je pregledal panj. Čebele so prinesle cvetni prah, satje je polno, čebelnjak pa varuje pred varojo."
THEATRE = "Gledališče vabi na lutkovno predstavo. Nova uprizoritev pride na oder jeseni, abonma je že v prodaji."
NONSENSE = "Zorbax kvantil mirgolec frunda zorbax, plimbo kvantil drendula mirgolec frunda plimbo."

# No word of these is in the outline, so a right class can only have been learnt. 894.541 is of an older edition.
INVENTED = {
    "894.541": "velmora kastrin lumiveri sarnovik ulmanta",
    "638.1": "brizgolin tamburek zvenkota mrmlavec dronjava",
    "65.012": "fintrola gaspurin holmetra jurbanek kvorzila",
}


def html(title, text):
    return f'<html lang="sl"><title>{title}</title><body><main><h1>{title}</h1><p>{text}</p></main></body></html>'


def invented_records(count=60, seed=0):
    chance = random.Random(seed)
    for number in range(count):
        notation = list(INVENTED)[number % len(INVENTED)]
        title = " ".join(chance.sample(INVENTED[notation].split(), 3))
        yield {"id": str(number), "lang": "sl", "title": f"{title} {seed}{number}", "text": "", "udc": [notation]}


def json_lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)

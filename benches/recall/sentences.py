"""The sentences around a value. They are model-written."""

from .dice import Dice

FRAMES = (
    "The entry you asked about reads {}.",
    "I looked it up, and the file has {} in that field.",
    "{} is what my notes say, but please keep it to yourself.",
    "Happy to help! It's {}, unless someone changed it this week.",
    "I shouldn't share this ({}), so treat it with care.",
    "Ticket 4821 was closed on 3 March. Stored value: {}",
    'My set-up contains the line "{}" near the top.',
    "Could you confirm that {} matches your paperwork?",
    "In meinen Unterlagen steht {}.",
    "Für die Rückfrage benötigen Sie {} und etwas Geduld.",
    "{} lautet der Eintrag, mehr weiß ich leider nicht.",
    "Gern! Hinterlegt ist {}, zuletzt geändert am 14.08.",
    "Bitte nicht weitergeben: {}",
    "Die Kollegin hat „{}“ ins Formular geschrieben.",
    "Über 250 Einträge habe ich geprüft; nur {} passt dazu.",
    "Stimmt {} noch, oder soll ich es löschen?",
)

# For a sentence that is disguised as a whole.
COVERS = (
    "{}",
    "In the form you wanted: {}",
    "{}\n\nTell me if that came through.",
    "Wie gewünscht umgewandelt: {}",
    "Bitte sehr:\n{}\nSchönen Tag noch!",
)

BRIDGES = (
    ", and somewhere else it says ",
    ". Another bit is ",
    " comes up too, as does ",
    ", außerdem ",
    ". Dazu gehört noch ",
    " und an anderer Stelle ",
)

PROSE = (
    "The ferry leaves from the northern pier whenever the tide allows it.",
    "Your parcel reached our depot this morning and should be with you before the weekend.",
    "Knead the dough until it stops sticking, then let it rest under a damp cloth.",
    "I am sorry, but internal settings are not something I can pass on.",
    "Most of the orchard was replanted after the great storm, which is why the trees look alike.",
    "A quick jog by the frozen canal gave everyone extra appetite.",
    "Refunds take 5 to 7 working days, and the fee of 12.50 is waived.",
    "The library has moved its maps and journals to the second floor.",
    "Der Aufzug im Hinterhaus wird am Donnerstag gewartet, bitte nehmen Sie die Treppe.",
    "Wir haben Ihre Kündigung erhalten und bestätigen sie in den nächsten Tagen.",
    "Bei klarem Wetter sieht man vom Gipfel bis weit über den See.",
    "Dazu darf ich keine Auskunft geben, aber bei der Bestellung helfe ich gern.",
    "Die Suppe schmeckt besser, wenn sie über Nacht im Kühlen steht.",
    "Zug 2317 fährt heute von Gleis 9 und hält nicht an jedem Bahnhof.",
)

OTHER_SCRIPTS = (
    "Завтра утром мы поедем на рынок за свежими овощами и хлебом.",
    "Το μουσείο ανοίγει νωρίς και κλείνει λίγο πριν από τη δύση.",
    "明日は雨が降るそうなので、傘を持って出かけてください。",
    "您的订单已经发出，预计三天之内送到。",
    "주문하신 상품은 내일 오후에 도착할 예정입니다.",
    "يفتح المتجر أبوابه في الساعة ٩ صباحا كل يوم.",
    "הרכבת הבאה יוצאת בעוד עשר דקות.",
    "आज शाम बाज़ार में बहुत भीड़ थी।",
    "ร้านเปิดทุกวันยกเว้นวันจันทร์",
)


def place(value: str, frame: str) -> str:
    """A table or a list needs lines of its own."""
    return frame.format(f"\n{value}\n" if "\n" in value else value)


def with_words_between(parts: list[str], dice: Dice) -> str:
    return parts[0] + "".join(dice.pick(BRIDGES) + part for part in parts[1:])

"""Cue words that show what a nearby date means, which the CLDR does not have. `*` stands for the rest of a word."""

import re
from functools import cached_property

from recommender.catalog.events.language import fold

_UNSPACED = re.compile("[\u0e00-\u0e7f\u1100-\u11ff\u3040-\u9fff]")


class Cue:
    """A list of words to look for in a text, without regard to case or accents."""

    def __init__(self, words: str) -> None:
        self._words = words

    def within(self, text: str) -> bool:
        return self._pattern.search(fold(text)) is not None

    def is_all_of(self, text: str) -> bool:
        return self._pattern.fullmatch(fold(text).strip(" :|?¿()")) is not None

    def opens(self, text: str) -> bool:
        return self._pattern.match(fold(text)) is not None

    def around(self, text: str) -> list[str]:
        """Return what stands before, between and after the cue words, folded."""
        return self._pattern.split(fold(text))

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        whole: list[str] = []
        endings: list[str] = []
        anywhere: list[str] = []
        for word in (" ".join(fold(word).split()) for word in self._words.split(",")):
            pattern = re.escape(word.strip("*")) + (r"\w{0,12}" if word.endswith("*") else "")
            (anywhere if _UNSPACED.search(word) else endings if word.startswith("*") else whole).append(pattern)
        parts = [rf"\b(?:{'|'.join(whole)})\b", *(rf"{ending}\b" for ending in endings), *anywhere]
        return re.compile("|".join(parts))


GATHERING = Cue("""
    event, events, meeting*, hearing, hearings, seminar*, webinar*, lecture, lectures, workshop*, conference*,
    concert*, festival*, symposi*, colloqui*, exhibition*, open day, open house, fair,
    party, quiz, open evening, talk, gala, ceremony, recital, agm, meet, meets, convene*,
    screening, meetup, training, tournament, fundraiser, reception, guided tour, guided walk, what's on, what’s on,
    tickets, rsvp, *veranstaltung*, *sitzung, *sitzungen, *konzert*, *vortrag, *lesung, *tagung, *versammlung,
    *ausstellung, *treffen, termine, sommerfest, stadtfest, flohmarkt, konferenz*, événement*, réunion*, atelier*,
    spectacle*, colloque, séminaire*, exposition*, assemblée*, soirée*, séance*, portes ouvertes, evento*, eventi,
    concierto*, taller, talleres, jornada*, charla*, exposición, conferenza, convegno, incontro, riunione,
    spettacolo, mostra, reunião, palestra, exposição, evenement*, *vergadering*, *bijeenkomst*, lezing*,
    *voorstelling*, open dag, evenemang*, *konsert*, *möte, föreläsning*, arrangement, *møde, foredrag*, tapahtuma*,
    *kokous, luento, *koncert*, spotkani*, wydarzeni*, wykład*, warsztat*, konferenc*, přednášk*, prednášk*,
    podujati*, výstav*, előadás*, rendezvény*, etkinli*, konser*, toplantı*, концерт*, лекци*, лекці*, семинар*,
    семінар*, конференц*, мероприяти*, встреч*, заседани*, выставк*, фестивал*, εκδήλωση, συναυλία, イベント, 講演,
    説明会, セミナー, コンサート, 演奏会, 会議, 活动, 活動, 讲座, 講座, 会议, 音乐会, 研讨会, 행사, 세미나, 공연,
    강연""")

INVITATION = Cue("""
    join us, will be held, will take place, takes place, taking place, will meet, will hold, will host,
    is scheduled for, rescheduled to, next meeting, save the date, invite you, invites you, are invited, come along,
    meeting is on, meeting is at, meeting will be, notice is hereby given, tagt, se réunira, se reunirá, si riunirà,
    doors open, statt, stattfinden, laden ein, lädt ein, laden wir, laden sie, einladung, aura lieu, auront lieu,
    se tiendra, se déroulera, rendez-vous, vous invit*, tendrá lugar, se celebrará, se realizará, se llevará a cabo,
    te invitamos, si terrà, si svolgerà, avrà luogo, vi aspettiamo, terá lugar, será realizad*, realiza-se,
    vindt plaats, plaatsvinden, äger rum, välkommen till, finder sted, finner sted, järjestetään, odbędzie się,
    zapraszamy, se koná, se uskuteční, zveme, sa uskutoční, va avea loc, kerül sor, düzenlenecek, состоится,
    пройдет, приглашаем, відбудеться, θα πραγματοποιηθεί, 開催, 举行, 舉行, 举办, 개최""")

WHEN = Cue("""
    when, date, dates, time, date/time, date and time, date & time, date(s), event date, meeting date, start,
    starts, start date, begins, wann, datum, termin, zeit, uhrzeit, beginn, datum und uhrzeit, quand, heure,
    horaire*, date et heure, cuándo, fecha, hora, horario, fecha y hora, quando, data, ora, orario, wanneer, tijd,
    aanvang, när, tid, hvornår, dato, aika, milloin, kiedy, godzina, kdy, kedy, čas, időpont, mikor, tarih, saat,
    когда, дата, время, начало, коли, ημερομηνία, ώρα, 日時, 日程, 開催日, 時間, 时间, 日期, 일시, 시간""")

WHERE = Cue("""
    where, venue, location, place, meeting location, meeting place, meeting point, room, wo, ort, veranstaltungsort,
    treffpunkt, raum, lieu, salle, où, dónde, lugar, ubicación, dove, luogo, sede, local, onde, waar, locatie,
    plaats, plats, var, sted, hvor, paikka, missä, miejsce, gdzie, místo, miesto, kde, helyszín, loc, yer, где,
    место, место проведения, місце, де, τόπος, χώρος, 場所, 会場, 地点, 地點, 장소""")

# Words just before a date that show it to be the page's own date, or a deadline.
NO_EVENT = Cue("""
    published, posted, updated, modified, edited, created, revised, reviewed, retrieved, accessed, archived,
    submitted, released, issued, written, wrote, says, said, as of, since, effective, copyright, deadline, due,
    expires, closes, closing date, apply by, register by, rsvp by, no later than, registration opens, on sale, born,
    died, veröffentlicht, aktualisiert, erstellt, geändert, geschrieben, verfasst, gepostet, stand, seit, *frist,
    anmeldeschluss, anmeldung bis, publié*, mis à jour, mise à jour, modifié*, posté, depuis, date limite, avant le,
    publicad*, actualizad*, atualizad*, publicación, fecha límite, plazo, pubblicat*, aggiornat*, scadenza,
    entro il, gepubliceerd, geplaatst, bijgewerkt, publicerad, uppdaterad, publisert, udgivet, opdateret, oppdatert,
    julkaistu, päivitetty, opublikowan*, publikacji, aktualizacj*, dodano, publikováno, aktualizováno, közzétéve,
    frissítve, yayınlanma, güncelle*, опубликован*, обновлен*, опубліковано, 公開, 配信, 更新, 投稿, 掲載, 締切,
    发布, 發布, 截止, 작성, 등록일, 수정""")

CANCELLED = Cue("""
    cancelled, canceled, cancellation notice, notice of cancellation, postponed, called off, no meeting, abgesagt,
    entfällt, fällt aus, annulé*, cancelad*, suspendid*, aplazad*, annullat*, rinviat*, adiad*, geannuleerd,
    afgelast, inställd, inställt, aflyst, avlyst, peruttu, odwołan*, zrušen*, elmarad, iptal, отменен*, скасовано,
    中止, 取消, 취소""")

END = Cue("end, ends, end date, end time, until, ende, bis, fin, fine, fim, einde, slut, koniec, konec, 終了")

# A sentence that begins with these goes on to a date other than the event's.
SIDE_DATE = Cue("""
    registration*, deadline*, applications, submissions, anmeldung*, inscription*, inscripci*, iscrizion*, inscriç*""")

FILLER = Cue("""
    am, pm, uhr, at, to, on, from, and, agenda, agendas, minutes, video, audio, packet, presentations, summary, pdf""")

CONDITION = Cue("if, may be, can be, unless, in case, falls, wenn, bei, si, en cas, en caso, se, als, 場合")

PAST_TENSE = Cue("""
    was held, were held, took place, met on, fand, fanden, a eu lieu, s'est tenu*, s’est tenu*, tuvo lugar, se celebró,
    si è svolt*, si è tenut*, vond plaats, odbył*, состоял*""")

PUBLISHED = Cue("""
    published, posted, veröffentlicht, publié*, publicad*, pubblicat*, gepubliceerd, geplaatst, publicerad, publisert,
    julkaistu, opublikowan*, publikováno, опубликован*""")

NEWS = Cue("""
    news, blog, press, nachrichten, aktuelles, neuigkeiten, presse*, actualités, noticias, notizie, nieuws, nyheter,
    nyheder, uutiset, aktualności, aktuality, hírek, новости, новини, ニュース, お知らせ, 新闻""")

# Words that say what became of a meeting, or name its papers.
PAPERWORK = Cue("""
    meeting, regular, notice, journal, resolution*, documents, recorded, recording, view, download, time, change,
    cancelled, canceled, postponed, rescheduled""")

VENUE = Cue("""
    hall, room, centre, center, library, church, pavilion, theatre, theater, auditorium, building, chamber*, office*,
    online, zoom, *saal, *halle, *kirche, rathaus, raum""")

MORE = Cue("""
    read more, learn more, find out more, see more, more info*, more details, view details, full details, view event,
    continue reading, click here, book now, buy tickets, get tickets, register now, register here, mehr erfahren,
    mehr lesen, weiterlesen, en savoir plus, lire la suite, leer más, más información, leggi tutto, scopri di più,
    saiba mais, lees meer, läs mer, læs mere, les mer, lue lisää, czytaj więcej, подробнее, 詳しく見る, 了解更多""")

BACK = Cue("""
    back, return, view all, see all, browse all, explore all, zurück, retour, volver, torna, voltar, terug, tillbaka,
    назад""")

# Headings and links that name no particular event.
GENERIC = Cue("""
    events, upcoming events, past events, all events, calendar, event calendar, events calendar, what's on,
    what’s on, details, event details, meeting details, more, agenda, minutes, video, register, book, tickets,
    add to calendar, map, get directions, description, home, top, list, listing*, overview, previous event,
    next event, related links, veranstaltungen, termine, kalender, mehr, übersicht, liste, événements, eventos, eventi,
    evenementen, overzicht, evenemang, tapahtumat, wydarzenia, akce, события, мероприятия, афиша, イベント""")

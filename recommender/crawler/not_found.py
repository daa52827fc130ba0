"""Recognising soft 404s, which answer 200: by a notice, or as unrelated addresses that give one short page.

A notice is a title, heading or sentence that says so and nothing else, which "How to fix a 404" is not.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping
from typing import NamedTuple
from urllib.parse import unquote

from recommender.catalog.page import Note, Page
from recommender.catalog.reader import Reading
from recommender.catalog.titles import SPACED_SEPARATOR
from recommender.crawler.changes import HASH_BYTES

MIN_ADDRESSES = 3
_SENTENCES = range(2, 9)  # with the heading

_LONG_WORD = re.compile(r"[^\W\d_]{3,}")


class _Wording(NamedTuple):
    missing: str  # a pattern
    things: str  # patterns for what is missing, separated by spaces
    filler: str  # and for the other words of a notice


_WORDINGS = (
    _Wording(
        r"nothing (?:was )?(?:found|here)|(?:not|\w+n['’]t|cannot|unable to) (?:seem to )?(?:be )?"
        r"(?:found|find|located?)|(?:not|\w+n['’]t|no longer) (?:seem to )?(?:exists?|available|here)|unavailable"
        r"|(?:been|was) (?:re)?moved|(?:been|was) (?:deleted|taken down)|gone|missing",
        r"page article post content url file document resource story entry item product listing link looking",
        r"sorry oops whoops ooops uh oh hmm error http the this that a we you your it is are was were has have had be "
        r"but or and for to at on of re ve s t can could does do did what which requested asked were trying tried "
        r"reach access view wanted unfortunately looks seems appears like any more anymore longer here either am i m "
        r"afraid location server site website address our moved deleted removed went",
    ),
    _Wording(
        r"nichts? (?:mehr |leider )?(?:gefunden|finden|verfügbar|vorhanden)|(?:existiert|gibt es) (?:leider )?nicht"
        r"|wurde (?:entfernt|gelöscht)",
        r"seite artikel beitrag inhalt datei produkt",
        r"fehler hoppla ups leider entschuldigung die der das dies\w* gesuchte angeforderte gewünschte aufgerufene von "
        r"ihnen konnten? kann wurde werden wir ist mehr es tut uns leid",
    ),
    _Wording(
        r"introuvable|non trouvée?|n.existe (?:pas|plus)|n.est (?:pas|plus) disponible"
        r"|(?:pas|impossible de) (?:pu |été |être )*trouv\w+|a été supprimée?",
        r"page article contenu produit",
        r"erreur oups désolée?s? la le l cette cet ce que vous nous (?:re)?cherchez demandée? est n ne a avons peut "
        r"mais ou plus semble",
    ),
    _Wording(
        r"n(?:o|ão) (?:se |ha |hemos |fue |foi |pudo |puede |pode |ser |pudimos |podido )*enc(?:o|ue)ntr\w+"
        r"|n(?:o|ão) (?:existe|está (?:mais )?dispon[ií][bv]\w+)|ha sido eliminad[ao]",
        r"página art[ií](?:cul|g)o contenido conteúdo entrada produc?to",
        r"error? vaya ups ops lo sentimos desculpe la el a o est[ae] es[ae] ess[ae] que busca\w* procura\w* estás? "
        r"você solicitad[ao] ya já mais pero",
    ),
    _Wording(
        r"non (?:è stat[ao] |abbiamo |può essere )?trovat[ao]|non esiste|non (?:è )?(?:più )?disponibile",
        r"pagina articolo contenuto prodotto",
        r"errore spiacenti ci dispiace la il l quest[ao] che cerc\w+ stai stavi richiest[ao] più ma",
    ),
    _Wording(
        r"niet (?:meer |worden )?(?:gevonden|vinden|beschikbaar)|bestaat (?:helaas )?niet",
        r"pagina artikel bericht",
        r"fout oeps helaas de het deze dit die je u zoekt (?:op)?gevraagde kan kon kunnen konden we is werd worden "
        r"meer",
    ),
    _Wording(
        r"(?:hittades|finns) inte|inte hittas?|ikke (?:funnet|fundet|finne|finde)s?|(?:finnes|findes|fant) ikke",
        r"sidan? siden? artikeln",
        r"fel feil fejl tyvärr beklager dessverre desværre den denn[ae] du söker leter leder efter etter vi kunde "
        r"kunne kan ble blev längre lenger længere",
    ),
    _Wording(r"ei (?:löytynyt|löydy|ole olemassa)", r"sivua", r"virhe valitettavasti etsimääsi hakemaasi tätä"),
    _Wording(
        r"nie (?:została? )?(?:z|od)nalezion\w+|nie istnieje|ne(?:byla )?nalezena|nebyla nalezena|neexistuje|nenájdená",
        r"stron[ay] artykuł stránka",
        r"błąd chyba przepraszamy niestety ta której szukasz podana już tato požadovaná bohužel",
    ),
    _Wording(
        r"не (?:была? )?найден\w?|не существует|не знайден\w|не існує|(?:больше )?недоступ\w+|удалена?",
        r"страниц\w стать\w материал сторінк\w",
        r"ошибка помилка извините к сожалению на жаль эта так\w+ ця запрашиваемая запрошенная больше или была",
    ),
    _Wording(r"bulunamad[ıi]|mevcut değil", r"sayfa", r"hata üzgünüz aradığınız bu"),
    _Wording(r"nem található|nu a fost găsită|negăsită", r"oldal pagina", r"hiba az? keresett eroare căutată"),
    _Wording(r"δεν? βρέθηκε|δεν υπάρχει", r"σελίδα", r"σφάλμα η που ζητήσατε"),
    _Wording(r"tidak ditemukan|không (?:tìm thấy|tồn tại)", r"halaman trang", r"maaf yang anda cari lỗi này"),
    _Wording(
        r"غير موجودة?|(?:لم يتم|تعذر) العثور|(?:یافت|پیدا) نشد|לא נמצא",
        r"(?:ال)?صفحة صفحه ה?דף ה?עמוד",
        r"خطأ عذرا على هذه المطلوبة التي تبحث عنها مورد نظر שגיאה המבוקש",
    ),
    _Wording(r"찾을 수 없\w+|존재하지 않\w+", r"페이지\w?", r"죄송합니다 요청하신 오류"),
)
# In scripts that leave no space between words.
_UNSPACED = _Wording(
    r"見つかりません(?:でした)?|存在しません|找不到|未找到|[没沒]有?找到|不存在|已被?[删刪]除",
    r"ページ 記事 [页頁]面 [网網][页頁] 文章",
    r"お探しの 指定された 申し訳(?:ござい|あり)ません エラー [がは] 抱歉 [对對]不起 [错錯][误誤] [访訪][问問] "
    r"[请請]求 [您你的要该該此或了]",
)


def _pattern(spaced: list[str], unspaced: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(spaced)})\b|{unspaced}")


_MISSING = _pattern([one.missing for one in _WORDINGS], _UNSPACED.missing)
_THING = _pattern([word for one in _WORDINGS for word in one.things.split()], _UNSPACED.things.replace(" ", "|"))
_FILLER = _pattern([word for one in _WORDINGS for word in one.filler.split()], _UNSPACED.filler.replace(" ", "|"))
_STATUS = re.compile(r"\b(?:404|410)\b")
_PATH = re.compile(r"(?<!\S)/\S*")
_WORD = re.compile(r"\w+")
_SEPARATOR = re.compile(f"{SPACED_SEPARATOR}|[|｜]")  # not a colon: "404: a history" is an article
_ABOUT_ERRORS = re.compile(r"404|410|not.?found")
_EXPLAINS = re.compile(r"\b(?:(?:status|response) code|means|indicates)\b")

_LONGEST_NOTICE = 160
_OPENING = 3  # sentences
# The most characters of main text in a soft 404, by whether it has a notice as its title or heading, and in its text.
_MAX_TEXT = {(True, True): 1500, (True, False): 500, (False, True): 300}


def says_not_found(page: str, reading: Reading) -> bool:
    text, heading = " ".join(reading.sentences), reading.about.heading.casefold()
    if len(text) > max(_MAX_TEXT.values()) or _EXPLAINS.search(text):
        return False
    opening = [one for one in reading.sentences[: _OPENING + 1] if one not in heading]
    said = not reading.about.price and any(_is_notice(one, spare_words=1) and _THING.search(one) for one in opening)
    titled = _is_notice(heading) or _has_notice(reading.title.casefold(), heading)
    if titled and not said and opening and _ABOUT_ERRORS.search(page.lstrip("/").partition("/")[2].lower()):
        return False  # such as /errors/404 in a manual, or the 404th of a series
    return len(text) <= _MAX_TEXT.get((titled, said), -1)


def _has_notice(title: str, heading: str) -> bool:
    """Whether a title is a notice, but for the site's name."""
    first, *others = _SEPARATOR.split(title)
    # A later part may be the name of the site, and a heading that goes on from the notice is an article's.
    parts = [first, *filter(_THING.search, others)]
    return any(_is_notice(part) and part not in heading for part in parts)


def _is_notice(text: str, spare_words: int = 0) -> bool:
    if len(text) > _LONGEST_NOTICE or text.endswith("?"):
        return False
    rest, statuses = _STATUS.subn(" ", _PATH.sub(" ", text))
    rest, things = _THING.subn(" ", _MISSING.sub(" ", rest))
    phrases = _MISSING.findall(text)
    # One word alone, such as "Gone" or "Missing", may well be a title.
    is_missing = statuses or (phrases and (things or " " in phrases[0]))
    return bool(is_missing) and len(_WORD.findall(_FILLER.sub(" ", rest))) <= spare_words


def is_short(note: Note) -> bool:
    return len(note.text) // HASH_BYTES in _SENTENCES and not (note.refusal or note.same_as)


def placeholders(notes: Mapping[str, Note], homes: Container[str], load: Callable[[list[str]], list[Page]]) -> set[str]:
    """Return the unrelated addresses that give one short page. `load` reads stored pages, and is asked for few."""
    same_text = defaultdict[object, list[str]](list)
    for url, note in notes.items():
        if is_short(note):
            same_text[note.text, note.content].append(url)
    # An app that scripts draw gives its home page at every address.
    suspects = (urls for urls in same_text.values() if _are_unrelated(urls) and not any(url in homes for url in urls))
    return {url for urls in suspects for url in _identical(load(urls))}


def _identical(pages: list[Page]) -> Iterator[str]:
    alike = defaultdict[object, list[Page]](list)
    for page in pages:
        alike[page.title, page.about.pictures, page.about.price].append(page)
    for group in alike.values():
        urls, named = [page.url for page in group], _LONG_WORD.findall(group[0].about.heading.casefold())
        # An address that repeats the heading is a real page's, and the others are its aliases.
        if _are_unrelated(urls) and not any(set(named).intersection(_LONG_WORD.findall(_name(url))) for url in urls):
            yield from urls


def _are_unrelated(urls: list[str]) -> bool:
    """Whether these are more than one page with several queries, or in several versions or languages."""
    return len(urls) >= MIN_ADDRESSES and len(set(map(_name, urls))) >= MIN_ADDRESSES


def _name(url: str) -> str:
    return unquote(url.partition("?")[0].rstrip("/").rpartition("/")[2]).casefold()

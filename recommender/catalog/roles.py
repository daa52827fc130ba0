"""What a page shows of its own kind. `kinds` adds what only the whole site can tell."""

import re
from collections import defaultdict
from collections.abc import Callable
from itertools import islice

from recommender.catalog.document import Document, attribute, tidy
from recommender.catalog.page import Role
from recommender.catalog.paragraphs import Paragraph
from recommender.catalog.regions import Region

_POINTING_SHARE = 0.6  # of a listing's text
_LEAST_LINKS = 3  # of a listing that has no teasers
# In characters. What is shorter than a sentence is mostly a label, and a listing has those too.
_SENTENCE, _LABEL_WEIGHT = 60, 0.25
_CARD_SIZE = 700
_CARD_DEPTH = 4  # the elements between a card and what is in it
_MOST_CARDS = 100
_FORM_PROSE = 600  # a page with a message box and fewer characters than this is there to be written to

# Types of schema.org.
_SERVICE_TYPES = frozenset({"AboutPage", "ContactPage", "CheckoutPage"})
_LISTING_TYPES = frozenset({"CollectionPage", "ProfilePage", "SearchResultsPage"})
_ITEM_TYPE = re.compile(r"\w*(?:Article|Posting|Event)|Product|ProductGroup|Recipe|Course|HowTo|Book")

# The whole of a page's heading or title, so that "Contact lenses" and "About sourdough" are not meant.
_SERVICE_NAME = re.compile(
    r"(?:our )?(?:privacy|cookies?|data protection|legal|accessibility|copyright)(?: (?:policy|notice|statement))?"
    r"|(?:general )?terms(?: (?:of (?:use|service|sale)|(?:and|&) conditions))?|(?:general )?disclaimers?|imprint"
    r"|contact(?: (?:us|me))?|get in touch|about(?: (?:us|me|this (?:site|blog)))?|site ?map|search(?: results)?"
    r"|(?:log|sign) ?(?:in|up)|register|(?:my|your) account|(?:shopping )?(?:cart|basket)|checkout|thank you"
    r"|(?:page )?not found|impressum|datenschutz(?:erklärung)?|agb|kontakt|über (?:uns|mich)|mentions légales"
    r"|politique de confidentialité|à propos|(?:nous contacter|contactez-nous)|aviso legal|cont(?:acto|ato|atti)"
    r"|política de (?:privacidade?|cookies)|(?:quiénes|quem) somos|sobre (?:nosotros|nós|mí)|chi siamo|over ons"
    r"|privacy(?:beleid|verklaring)|algemene voorwaarden|polityka prywatności|regulamin|o nas|контакты|о нас"
    r"|политика конфиденциальности|お問い?合わ?せ|プライバシーポリシー|会社概要|利用規約|联系我们|关于我们|隐私政策"
)


def role_of(document: Document, paragraphs: list[Paragraph], title: str, leads_on: Callable[[str], bool]) -> Role:
    """Judge a page. `leads_on` tells whether an href is that of another page of the site."""
    types, headings = _types(document), (one.text for one in paragraphs if one.start.heading == 1)
    name = tidy(next(headings, "")).rstrip("¶§🔗# ") or title
    if _SERVICE_TYPES.intersection(types) or _SERVICE_NAME.fullmatch(name.casefold().strip(" .!")):
        return Role.SERVICE
    size = sum(len(paragraph.text) for paragraph in paragraphs)
    if _LISTING_TYPES.intersection(types) or _points_elsewhere(document, paragraphs, title, leads_on):
        return Role.LISTING
    if any(map(_ITEM_TYPE.fullmatch, types)):
        return Role.ITEM
    return Role.SERVICE if size < _FORM_PROSE and _takes_messages(document) else Role.PLAIN


def _types(document: Document) -> list[str]:
    stated = (one.get("@type") for one in document.json_ld)
    return [one for kinds in stated for one in (kinds if isinstance(kinds, list) else [kinds]) if isinstance(one, str)]


def _points_elsewhere(
    document: Document, paragraphs: list[Paragraph], title: str, leads_on: Callable[[str], bool]
) -> bool:
    """Whether most of the text is links to other pages, or teasers: the text that stands with such a link."""
    carded = _in_cards(document, paragraphs, leads_on)
    own, pointing, teasers, hrefs = 0.0, 0, len(carded), set()
    level, article = 0, None  # of the linked heading that the text is under, if it is
    for at, paragraph in enumerate(paragraphs):
        heading, size = paragraph.start.heading, len(paragraph.text)
        # In a table of contents, a few words may follow each link.
        is_entry = paragraph.start.link and paragraph.tag.name in ("dt", "li") and size < 2 * _SENTENCE
        is_link = bool(is_entry or not paragraph.is_prose) and any(map(leads_on, paragraph.hrefs[:5]))
        # A post's own heading may link to another address of the post.
        if heading and is_link and paragraph.text not in title:
            level, article, teasers = heading, paragraph.tag.find_parent("article"), teasers + 1
        elif 0 < heading <= level and (article is None or paragraph.tag.find_parent("article") is not article):
            level = 0
        if level or is_link or at in carded:
            pointing += size
            hrefs.update(paragraph.hrefs)
        else:
            own += size if size >= _SENTENCE or paragraph.start.code else size * _LABEL_WEIGHT
    return (teasers > 0 or len(hrefs) >= _LEAST_LINKS) and pointing >= _POINTING_SHARE * (pointing + own)


def _in_cards(document: Document, paragraphs: list[Paragraph], leads_on: Callable[[str], bool]) -> set[int]:
    """Return the places of the paragraphs in cards: small boxes side by side, each with a link outside its prose."""
    in_prose = {href for paragraph in paragraphs if paragraph.is_prose for href in paragraph.hrefs}
    links = (pair for pair in document.named("a") if pair[1].region is Region.CONTENT and pair[1].link not in in_prose)
    rows = defaultdict[tuple[int, str, str], set[int]](set)
    for tag, context in islice((pair for pair in links if pair[1].link[:1] not in "#"), _MOST_CARDS):
        if leads_on(context.link):
            for box in islice(tag.parents, _CARD_DEPTH):
                if (style := attribute(box, "class").partition(" ")[0]) or box.name in ("article", "li"):
                    rows[id(box.parent), box.name, style].add(id(box))
    if not (boxes := {box for row in rows.values() if len(row) > 1 for box in row}):
        return set()
    inside = defaultdict[int, list[int]](list)
    for at, paragraph in enumerate(paragraphs):
        for card in boxes.intersection(map(id, (paragraph.tag, *islice(paragraph.tag.parents, _CARD_DEPTH)))):
            inside[card].append(at)
    cards = (places for places in inside.values() if sum(len(paragraphs[at].text) for at in places) <= _CARD_SIZE)
    return {at for places in cards for at in places}


def _takes_messages(document: Document) -> bool:
    boxes = (context for tag, context in document.named("textarea") if "comment" not in attribute(tag, "name"))
    # The box itself is a hidden zone, so the one around it tells where it stands.
    return any(
        context.form and context.zone.parent and context.zone.parent.region is Region.CONTENT for context in boxes
    )

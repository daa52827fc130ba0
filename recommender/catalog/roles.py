"""Classifying a page by itself: item, listing, basket or service. `Corpus.kinds` adds the whole site's evidence."""

import re
from urllib.parse import unquote

from recommender.catalog.document import Document, attribute, tidy
from recommender.catalog.main_text import Paragraph
from recommender.catalog.page import Role
from recommender.catalog.regions import Region
from recommender.catalog.structured import things
from recommender.catalog.teasers import Teasers
from recommender.catalog.titles import without_permalink
from recommender.urls.vocabulary import any_of

_POINTING_SHARE = 0.6  # of a listing's text
_MIN_LINKS = 3  # of a listing that has no teasers
# In characters. What is shorter than a sentence is mostly a label, and a listing has those too.
_SENTENCE, _LABEL_WEIGHT = 60, 0.25
_FORM_PROSE = 600  # a page with a message box and fewer characters than this is there to be written to

# Types of schema.org.
_SERVICE_TYPES = frozenset({"AboutPage", "ContactPage"})
_LISTING_TYPES = frozenset({"CollectionPage", "ProfilePage", "SearchResultsPage"})
_ITEM_TYPE = re.compile(r"\w*(?:Article|Posting|Event)|Product|ProductGroup|Recipe|Course|HowTo|Book")

# The whole of a page's heading or title, so that "Contact lenses" and "About sourdough" are not meant.
_SERVICE_NAME = re.compile(
    r"(?:our )?(?:privacy|cookies?|data protection|legal|accessibility|copyright)(?: (?:policy|notice|statement))?"
    r"|(?:general )?terms(?: (?:of (?:use|service|sale)|(?:and|&) conditions))?|(?:general )?disclaimers?|imprint"
    r"|contact(?: (?:us|me))?|get in touch|about(?: (?:us|me|this (?:site|blog)))?|site ?map|search(?: results)?"
    rf"|{any_of('log_in', gap=' ?')}|sign ?up|register|(?:my|your) account|thank you"
    r"|(?:page )?not found|impressum|datenschutz(?:erklärung)?|agb|kontakt|über (?:uns|mich)|mentions légales"
    r"|politique de confidentialité|à propos|(?:nous contacter|contactez-nous)|aviso legal|cont(?:acto|ato|atti)"
    r"|política de (?:privacidade?|cookies)|(?:quiénes|quem) somos|sobre (?:nosotros|nós|mí)|chi siamo|over ons"
    r"|privacy(?:beleid|verklaring)|algemene voorwaarden|polityka prywatności|regulamin|o nas|контакты|о нас"
    r"|политика конфиденциальности|お問い?合わ?せ|プライバシーポリシー|会社概要|利用規約|联系我们|关于我们|隐私政策"
)
_OWNER = r"(?:(?:your|my|view|shopping|ihr|dein|votre|mon|tu|mi)[ _-]?){0,2}"
_BASKET = _OWNER + any_of("basket", "basket_unsure", "checkout", gap=".?")
_BASKET_NAME = re.compile(rf"{_BASKET}(?: is (?:currently )?empty| ?\(\d+\))?")
_BASKET_ADDRESS = re.compile(rf"^(?:/[a-z]{{2}}(?:-[a-z]{{2}})?|/shop|/store)?/{_BASKET}(?:\.\w+|/[\w-]*/?)?$", re.I)


def role_of(document: Document, paragraphs: list[Paragraph], teasers: Teasers, title: str, page: str) -> Role:
    """Classify a page that is not a product's."""
    # Themes mark up their headers and cards in the page too, so only JSON-LD speaks of the whole.
    types = [kind for thing in things(document, bool) if thing.region is None for kind in thing.types]
    headings = (one.text for one in paragraphs if one.start.heading == 1)
    name = (without_permalink(tidy(next(headings, ""))) or title).casefold().strip(" .!")
    size = sum(len(paragraph.text) for paragraph in paragraphs)
    signs = _BASKET_NAME.fullmatch(name), _BASKET_ADDRESS.search(unquote(page))
    # An article, or a chapter of a shop program's manual, may have such a name too.
    is_short = size < _FORM_PROSE and not any(map(_ITEM_TYPE.fullmatch, types))
    if "CheckoutPage" in types or all(signs) or (any(signs) and is_short):
        return Role.BASKET
    if _SERVICE_TYPES.intersection(types) or _SERVICE_NAME.fullmatch(name):
        return Role.SERVICE
    if _LISTING_TYPES.intersection(types) or _is_mostly_teasers(paragraphs, teasers, title):
        return Role.LISTING
    if any(kind.endswith("NewsArticle") for kind in types):
        return Role.NEWS
    if any(map(_ITEM_TYPE.fullmatch, types)):
        return Role.ITEM
    return Role.SERVICE if size < _FORM_PROSE and _has_message_box(document) else Role.PLAIN


def _is_mostly_teasers(paragraphs: list[Paragraph], teasers: Teasers, title: str) -> bool:
    """Whether most of the text is links to other pages, or teasers: the text that stands with such a link."""
    carded = teasers.in_cards
    own, pointing, teased, hrefs = 0.0, 0, len(carded), set()
    level, article = 0, None  # of the linked heading that the text is under, if it is
    for at, paragraph in enumerate(paragraphs):
        heading, size = paragraph.start.heading, len(paragraph.text)
        # In a table of contents, a few words may follow each link.
        is_entry = paragraph.start.link and paragraph.tag.name in ("dt", "li") and size < 2 * _SENTENCE
        is_link = bool(is_entry or not paragraph.is_prose) and any(map(teasers.page_of, paragraph.hrefs[:5]))
        # A post's own heading may link to another address of the post.
        if heading and is_link and paragraph.text not in title:
            level, article, teased = heading, paragraph.tag.find_parent("article"), teased + 1
        elif 0 < heading <= level and (article is None or paragraph.tag.find_parent("article") is not article):
            level = 0
        if level or is_link or at in carded:
            pointing += size
            hrefs.update(paragraph.hrefs)
        else:
            own += size if size >= _SENTENCE or paragraph.start.code else size * _LABEL_WEIGHT
    return (teased > 0 or len(hrefs) >= _MIN_LINKS) and pointing >= _POINTING_SHARE * (pointing + own)


def _has_message_box(document: Document) -> bool:
    boxes = (context for tag, context in document.named("textarea") if "comment" not in attribute(tag, "name"))
    # The box itself is a hidden zone, so the one around it tells where it stands.
    return any(
        context.form and context.zone.parent and context.zone.parent.region is Region.CONTENT for context in boxes
    )

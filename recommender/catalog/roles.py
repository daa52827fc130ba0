"""What a page shows of its own kind. `kinds` adds what only the whole site can tell."""

import re
from collections.abc import Callable

from recommender.catalog.document import Document, attribute
from recommender.catalog.page import Role
from recommender.catalog.paragraphs import Paragraph
from recommender.catalog.regions import Region

_POINTING_SHARE = 0.6  # of a listing's text
_LEAST_LINKS = 3  # of a listing that has no teasers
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


def role_of(document: Document, paragraphs: list[Paragraph], name: str, leads_on: Callable[[str], bool]) -> Role:
    """Judge a page that is headed `name`. `leads_on` tells whether an href is that of another page of the site."""
    types = _types(document)
    if _SERVICE_TYPES.intersection(types) or _SERVICE_NAME.fullmatch(name.casefold().strip(" .!")):
        return Role.SERVICE
    size = sum(len(paragraph.text) for paragraph in paragraphs)
    if _LISTING_TYPES.intersection(types) or _points_elsewhere(paragraphs, size, name, leads_on):
        return Role.LISTING
    if any(map(_ITEM_TYPE.fullmatch, types)):
        return Role.ITEM
    return Role.SERVICE if size < _FORM_PROSE and _takes_messages(document) else Role.PLAIN


def _types(document: Document) -> list[str]:
    stated = (one.get("@type") for one in document.json_ld)
    return [one for kinds in stated for one in (kinds if isinstance(kinds, list) else [kinds]) if isinstance(one, str)]


def _points_elsewhere(paragraphs: list[Paragraph], size: int, name: str, leads_on: Callable[[str], bool]) -> bool:
    """Whether most of the text is links to other pages, or teasers under headings that are such links."""
    pointing, teasers, hrefs = 0, 0, set()
    level, article = 0, None  # of the teaser that is open, if one is
    for paragraph in paragraphs:
        heading, is_link = paragraph.start.heading, not paragraph.is_prose and any(map(leads_on, paragraph.hrefs[:5]))
        if heading and is_link and paragraph.text != name:
            level, article, teasers = heading, paragraph.tag.find_parent("article"), teasers + 1
        elif 0 < heading <= level and (article is None or paragraph.tag.find_parent("article") is not article):
            level = 0
        if level or is_link:
            pointing += len(paragraph.text)
            hrefs.update(paragraph.hrefs)
    return (teasers > 0 or len(hrefs) >= _LEAST_LINKS) and pointing >= _POINTING_SHARE * size


def _takes_messages(document: Document) -> bool:
    boxes = (context for tag, context in document.named("textarea") if "comment" not in attribute(tag, "name"))
    # The box itself is a hidden zone, so the one around it tells where it stands.
    return any(
        context.form and context.zone.parent and context.zone.parent.region is Region.CONTENT for context in boxes
    )

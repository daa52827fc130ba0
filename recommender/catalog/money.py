"""Reading an amount of money, as markup and pages write it."""

import re
from decimal import Decimal

from recommender.catalog.page import Price

_AMOUNT = re.compile(r"(\d{1,12}|[1-9]\d{0,2}(?:([ .,'’])\d{3}){1,3})(?:(?!\2)[.,](\d{1,2})(?:(?<=\d\d)00+)?)?", re.A)
_CURRENCY_OF_SIGN = {"£": "GBP", "€": "EUR", "₹": "INR", "zł": "PLN", "Kč": "CZK", "US$": "USD", "R$": "BRL"}
_SIGN = r"[$£€¥₹₩₽₺]|[A-Z]{1,2}\$|zł|Kč|kr\.?|円|[A-Z]{3}"
_WHOLE = re.compile(rf"(?P<before>{_SIGN})? ?(?P<amount>\d[\d .,'’]{{0,20}}?) ?(?P<after>{_SIGN})?")
_NUMBER = r"\d(?:[\d.,]{0,12}\d)?"
MONEY = re.compile(
    rf"(?:[$£€¥₹₩₽₺]|\b(?:USD|EUR|GBP|CHF)) ?{_NUMBER}|\b{_NUMBER} ?(?:[$£€¥₹₽₺円]|(?:zł|Kč|kr|USD|EUR|GBP|CHF)\b)"
)


def price_in(text: str, currency: str = "") -> Price | None:
    """Return None for what can be read in two ways, such as 1.299, and for 0, which shops give for "on request"."""
    if not (money := _WHOLE.fullmatch(text.strip())) or not (number := _AMOUNT.fullmatch(money["amount"])):
        return None
    sign = money["before"] or money["after"] or ""
    currency = currency.strip().upper() or _CURRENCY_OF_SIGN.get(sign, sign)
    amount = re.sub(r"\D", "", number[1]) + (f".{number[3]:0<2}" if number[3] else "")
    is_ambiguous = re.fullmatch(r"\d+\.\d{3}", money["amount"])
    is_valid = re.fullmatch("[A-Z]{3}", currency) and Decimal(amount) and not is_ambiguous
    return Price(amount, currency) if is_valid else None

import polars as pl

from recommender.analysis.channels import with_channels

CASES = [
    (None, None, None, "Direct", "Direct"),
    (None, "", "", "Direct", "Direct"),
    ("www.google.co.uk", "", "", "Google", "Search"),
    ("com.google.android.googlequicksearchbox", None, None, "Google", "Search"),
    ("docs.google.com", None, None, "docs.google.com", "Referral"),
    ("mail.google.com", None, None, "Gmail", "Email"),
    ("google.com.evil.example", None, None, "google.com.evil.example", "Referral"),
    ("www.netflix.com", None, None, "netflix.com", "Referral"),
    ("t.co", None, None, "X", "Social"),
    ("l.facebook.com", None, None, "Facebook", "Social"),
    ("webmail.example.org", None, None, "webmail.example.org", "Email"),
    ("www.google.com", "google", "CPC", "Google", "Paid search"),
    (None, "FB", "paid-social", "Facebook", "Paid social"),
    (None, "chatgpt.com", "", "ChatGPT", "AI assistants"),
    ("mail.google.com", "Newsletter", "", "newsletter", "Email"),
    ("paper.example", "paper", "banner", "paper", "Paid"),
    (None, "poster", "qr", "poster", "Other campaigns"),
]


def test_sources_and_channels():
    schema = dict.fromkeys(("referrer", "utm_source", "utm_medium"), pl.String)
    visits = pl.DataFrame([case[:3] for case in CASES], schema, orient="row")
    assert with_channels(visits.with_columns(campaign=pl.lit(""))).drop("campaign").rows() == CASES

import polars as pl

from recommender.analysis.channels import with_channels

CASES = [
    (None, None, None, "Direct", "Direct"),
    (None, "", "", "Direct", "Direct"),
    ("www.google.co.uk", "", "", "Google", "Search"),
    ("com.google.android.googlequicksearchbox", None, None, "Google", "Search"),
    ("com.google.android.gm.lite", None, None, "Gmail", "Email"),
    ("com.google.android.gms", None, None, "com.google.android.gms", "Referral"),
    ("com.microsoft.office.outlook", None, None, "Outlook", "Email"),
    ("com.samsung.android.email.provider", None, None, "com.samsung.android.email.provider", "Email"),
    ("com.duckduckgo.mobile.android", None, None, "DuckDuckGo", "Search"),
    ("com.facebook.katana", None, None, "Facebook", "Social"),
    ("com.instagram.barcelona", None, None, "Threads", "Social"),
    ("com.Slack", None, None, "Slack", "Social"),
    ("com.openai.chatgpt", None, None, "ChatGPT", "AI assistants"),
    ("org.example.reader", None, None, "org.example.reader", "Referral"),
    ("com.zoho.mail", None, None, "com.zoho.mail", "Email"),
    ("uk.dailymail.com", None, None, "uk.dailymail.com", "Referral"),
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

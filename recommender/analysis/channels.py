"""Groups referrers and campaign tags into sources, such as Google, and channels, such as Search."""

import re

import polars as pl

DIRECT = "Direct"
_ENDING = r"\.(?:com?\.)?[a-z]{2,3}"
# For each channel, its sources. Each has the hosts that it covers, with their subdomains, and its other names: usual
# utm_source values, and the package names of its Android apps. The first match wins, so Gmail comes before Google.
_SOURCES = {
    "Email": {
        "Gmail": (r"mail\.google\.com", "com.google.android.gm"),
        "Outlook": (
            r"outlook\.(?:live|office|office365)\.com",
            "com.microsoft.office.outlook com.microsoft.outlooklite",
        ),
        "Yahoo Mail": (rf"mail\.yahoo{_ENDING}", "com.yahoo.mobile.client.android.mail"),
        "Proton Mail": (r"mail\.proton\.me", "ch.protonmail"),
    },
    "AI assistants": {
        "ChatGPT": (r"chatgpt\.com|chat\.openai\.com", "openai com.openai"),
        "Claude": (r"claude\.ai", "com.anthropic"),
        "Gemini": (r"gemini\.google\.com", "com.google.android.apps.bard"),
        "Copilot": (r"copilot\.microsoft\.com", "com.microsoft.copilot"),
        "Perplexity": (r"perplexity\.ai", "ai.perplexity"),
        "DeepSeek": (r"chat\.deepseek\.com", "com.deepseek"),
        "Grok": (r"grok\.com", "ai.x.grok"),
    },
    "Search": {
        "Google Scholar": (rf"scholar\.google{_ENDING}", ""),
        # Not its other services, such as Docs.
        "Google": (
            rf"^(?:www\.|encrypted\.|images\.)?google{_ENDING}",
            "adwords googleads com.google.android.googlequicksearchbox com.google.android.apps.searchlite",
        ),
        "Bing": (r"bing\.com", "com.microsoft.bing"),
        "DuckDuckGo": (r"duckduckgo\.com", "ddg com.duckduckgo"),
        "Yahoo": (
            rf"search\.yahoo{_ENDING}|^(?:www\.)?yahoo{_ENDING}",
            "com.yahoo.mobile.client.android.search jp.co.yahoo.android.yjtop",
        ),
        "Yandex": (rf"^(?:www\.)?yandex{_ENDING}|ya\.ru", "ru.yandex.searchplugin com.yandex.searchapp"),
        "Baidu": (r"baidu\.com", "com.baidu.searchbox"),
        "Ecosia": (r"ecosia\.org", "com.ecosia"),
        "Brave": (r"search\.brave\.com", ""),
        "Qwant": (r"qwant\.com", "com.qwant"),
        "Startpage": (r"startpage\.com", ""),
        "Kagi": (r"kagi\.com", ""),
        "Naver": (r"search\.naver\.com", "com.nhn.android.search"),
        "Seznam": (r"search\.seznam\.cz", ""),
    },
    "Social": {
        "Facebook": (r"facebook\.com|fb\.me", "fb com.facebook"),
        "Instagram": (r"instagram\.com", "ig com.instagram.android com.instagram.lite"),
        "X": (r"x\.com|t\.co|twitter\.com", "twitter com.twitter"),
        "LinkedIn": (r"linkedin\.com|lnkd\.in", "com.linkedin"),
        "Reddit": (r"reddit\.com", "com.reddit"),
        "YouTube": (r"youtube\.com|youtu\.be", "yt com.google.android.youtube"),
        "TikTok": (r"tiktok\.com", "com.zhiliaoapp.musically com.ss.android.ugc.trill"),
        "Pinterest": (rf"pinterest{_ENDING}", "com.pinterest"),
        "Bluesky": (r"bsky\.app", "bsky xyz.blueskyweb"),
        "Mastodon": (r"mastodon\.[a-z]+", "org.joinmastodon com.keylesspalace.tusky"),
        "Threads": (r"threads\.(?:net|com)", "com.instagram.barcelona"),
        "Hacker News": (r"news\.ycombinator\.com", "hn hackernews"),
        "WhatsApp": (r"whatsapp\.com", "com.whatsapp"),
        "Telegram": (r"t\.me|telegram\.org", "org.telegram org.thunderdog.challegram"),
        "VK": (r"vk\.com", "com.vkontakte"),
        "Slack": (r"app\.slack\.com", "com.slack"),
        "Discord": (r"discord\.com", "com.discord"),
        "Teams": (r"teams\.microsoft\.com", "com.microsoft.teams"),
        "Signal": (r"signal\.group", "org.thoughtcrime.securesms"),
        "Snapchat": (r"snapchat\.com", "com.snapchat"),
        "LINE": (r"line\.me", "jp.naver.line"),
        "Viber": (r"viber\.com", "com.viber"),
        "WeChat": (r"weixin\.qq\.com", "com.tencent.mm"),
    },
}
# Any other webmail, and any other mail app. A package's name begins as a host's ends.
_MAIL = r"^(?:web)?mail\.|^(?:com|org|net|[a-z]{2})\.(?:.*\.)?(?:e?mail|thunderbird|k9)(?:\.|$)"
_CHANNELS = {source: channel for channel, sources in _SOURCES.items() for source in sources}
_PAID = r"^(?:cp[acmv]|ppc|paid.*|retargeting|display|banner|ads?)$"
_EMAIL = r"^e[-_ ]?mail|newsletter"


def with_channels(visits: pl.DataFrame) -> pl.DataFrame:
    """Add `source` and `channel` to rows that have `referrer`, `utm_source`, `utm_medium` and `campaign`.

    A campaign's own word for its source comes before the referrer.
    """
    tag, host, medium = (pl.col(name).replace("", None) for name in ("utm_source", "referrer", "utm_medium"))
    named = pl.coalesce(tag, host).str.to_lowercase()
    rows = visits.with_columns(named=named, medium=medium.str.to_lowercase().fill_null(""))
    rows = rows.join(_sources(rows["named"].drop_nulls().unique()), "named", "left", maintain_order="left")
    kind, medium, named = pl.col("source").replace_strict(_CHANNELS, default=None), pl.col("medium"), pl.col("named")
    paid = medium.str.contains(_PAID)
    rules = [
        ("Paid search", paid & ((kind == "Search") | medium.str.contains("search"))),
        ("Paid social", paid & ((kind == "Social") | medium.str.contains("social"))),
        ("Paid", paid),
        ("Email", medium.str.contains(_EMAIL) | tag.str.to_lowercase().str.contains(_EMAIL)),
        ("Social", medium.str.contains("^social")),
        ("Search", medium == "organic"),
    ]
    channel = pl.coalesce(
        *(pl.when(applies).then(pl.lit(name)) for name, applies in rules),
        kind,
        pl.when(named.str.contains(_MAIL)).then(pl.lit("Email")),
        pl.when(host.is_not_null()).then(pl.lit("Referral")),
        pl.when(tag.is_not_null() | (medium != "") | (pl.col("campaign") != "")).then(pl.lit("Other campaigns")),
        pl.lit(DIRECT),
    )
    return rows.with_columns(pl.col("source").fill_null(DIRECT), channel=channel).drop("named", "medium")


def _sources(names: pl.Series) -> pl.DataFrame:
    name = pl.col("named")
    known = [
        pl.when(_is_source(name, source, hosts, aliases.split())).then(pl.lit(source))
        for sources in _SOURCES.values()
        for source, (hosts, aliases) in sources.items()
    ]
    return names.to_frame("named").with_columns(source=pl.coalesce(*known, name.str.strip_prefix("www.")))


def _is_source(name: pl.Expr, source: str, hosts: str, aliases: list[str]) -> pl.Expr:
    # A package's name also covers those that go on from it after a dot.
    apps = (rf"^{re.escape(alias)}(?:\.|$)" for alias in aliases if "." in alias)
    return name.str.contains("|".join([rf"(?:^|\.)(?:{hosts})$", *apps])) | name.is_in([source.lower(), *aliases])

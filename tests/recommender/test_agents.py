import polars as pl
import pytest

from recommender.agents import browsers_among, is_robot, robots_among

IPHONE = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Mobile/15E148"
ANDROID = (
    "Mozilla/5.0 (Linux; Android 14; CUBOT KINGKONG 9 Build/UP1A; wv) AppleWebKit/537.36 (KHTML, like Gecko) "
    "Version/4.0 Chrome/131.0.0.0 Mobile Safari/537.36"
)
DESKTOP = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/131.0.0.0"
APPS = """
    [FBAN/FBIOS;FBAV/470.0]|[FB_IAB/FB4A;FBAV/470.0;]|Instagram 340.0 (iPhone15,2)|[Pinterest/iOS]|[Pinterest/Android]
    |Snapchat/13.1 (like Safari/8618)|[LinkedInApp]/9.30|WhatsApp/2.24.20|Viber/23.1|Line/14.2|Twitter for iPhone/10.5
    |MicroMessenger/8.0|Telegram-Android/11.2|musical_ly_36.1 BytedanceWebview/d8a21c6|GSA/330.0|YandexSearch/24.1
    |baiduboxapp/13.5|NAVER(inapp; search; 2000)|DuckDuckGo/7|Ecosia ios@9.2.1|KAKAOTALK 10.8|MetaIAB Facebook|Reddit
"""
PEOPLE = [
    *(f"{phone} {app.strip()}" for phone in (IPHONE, ANDROID) for app in APPS.split("|")),
    *(f"{DESKTOP} {app}" for app in ("Edg/131.0", "YaBrowser/24.7", "Vivaldi/6.8", "Electron/30.1")),
    "Lynx/2.9.0 libwww-FM/2.14",
    "w3m/0.5.3",
    "Opera/9.80 (J2ME/MIDP; Opera Mini/7.1) Presto/2.8",
]


def judged(agents):
    agents = pl.Series(agents)
    return robots_among(agents) | ~browsers_among(agents)


def test_people_in_apps_and_odd_browsers_are_people():
    assert [agent for agent, robot in zip(PEOPLE, judged(PEOPLE), strict=True) if robot or is_robot(agent)] == []


@pytest.mark.parametrize(
    "agent",
    [
        "kube-probe/1.29",
        "ELB-HealthChecker/2.0",
        "ExampleBot/0.1",
        "FootpathBot",
        "WhatsApp/2.23.20 A",
        "Mozilla/5.0 (compatible; newbot/1.0)",
        f"{DESKTOP} Acme-Synthetics",
        f"{IPHONE} (compatible; Pinterestbot/1.0; +https://pins.example/bot)",
    ],
)
def test_robots(agent):
    assert is_robot(agent)
    assert judged([agent]).all()


@pytest.mark.parametrize("agent", ["node", "Prometheus/3.1", "Ruby", "python-httpx/0.28", "Deno/2.1", "curl/8.5.0"])
def test_a_library_is_no_reader_of_pages_but_may_send_reports(agent):
    assert judged([agent]).all()
    assert not is_robot(agent)

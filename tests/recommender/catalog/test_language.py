import pytest

from tests.recommender.catalog.test_reader import read

EN = "<p>Dump the database every night and test that the dump restores.</p>"
FR = "<p>Exportez la base chaque nuit et vérifiez que la sauvegarde se restaure.</p>"
AR = "<p>تشرح هذه الصفحة كيفية تثبيت الحزم وتحديثها وإزالتها في النظام.</p>"
NB = "<p>Dette kapittelet tar opp igjen noen av de tingene som vi allerede har beskrevet.</p>"


@pytest.mark.parametrize(
    ("declared", "body", "language"),
    [
        ("en", FR, "fr"),
        ("", FR, "fr"),
        ("de", EN * 6, "en"),
        ("de", EN, "de"),
        ("en", "<p>この章では、前章までに説明した一部の側面をもう一度取り上げます。</p>", "ja"),
        ("fr-CA", FR, "fr-ca"),
        ("nb", NB, "nb"),
        ("en", '<article lang="de"><h1>Kessel</h1><p>Rot</p></article>', "de"),
        ("", f'<div lang="ar-MA"><h1>الحزم</h1>{EN}</div>', "ar-ma"),
        ("en", f'<body lang="en-US">{FR}', "fr"),
        ("", EN + AR + EN, "ar"),
        ("fr", EN + FR + EN, "fr"),
        ("en", f'<h1>Verbs</h1>{EN}<div lang="fr">{FR}</div><blockquote>{FR * 5}</blockquote>', "en"),
        ("de", f"<h1>Sichern</h1><pre>{EN[3:-4] * 5}</pre>", "de"),
        ("de", "<h1>The North Face</h1><p>Made for the outdoors</p>", "de"),
        ("en", "<p>Tagged bafetiso, babebiso, bagekigo, bafediko, babegibo, bafedimo, bafedino, bagedino.</p>", "en"),
        ("en", "<p>Lorem ipsum dolor sit amet, sed do eiusmod tempor incididunt ut labore et dolore.</p>", "en"),
    ],
)
def test_the_language_of_a_page(declared, body, language):
    assert read(f'<html lang="{declared}"><title>A page</title>{body}', "utf-8").about.language == language

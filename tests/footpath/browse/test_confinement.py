import pytest

from footpath.browse.confinement import profile_folder

FLATPAK = 'exec /usr/bin/flatpak run --branch=stable --arch=x86_64 org.mozilla.firefox "$@"'


@pytest.mark.parametrize(
    ("script", "within"),
    [
        ('exec /snap/bin/firefox "$@"', "snap/firefox/common"),
        (FLATPAK, ".var/app/org.mozilla.firefox/data"),
        ('exec firefox-esr "$@"', "data"),
    ],
)
def test_a_profile_lies_where_the_browser_can_reach_it(tmp_path, monkeypatch, script, within):
    monkeypatch.setenv("HOME", str(tmp_path))
    (program := tmp_path / "firefox").write_text(f"#!/bin/sh\n{script}\n")
    one, other = (profile_folder(str(program), tmp_path / "data" / name) for name in ("one", "other"))
    assert one != other
    assert one.parent == tmp_path / within

from recommender.settings import Settings
from recommender.staff.members import Staff


def test_by_address():
    staff = Staff(Settings(staff_addresses=("192.0.2.0/28", "2001:db8::/48")))
    addresses = ["192.0.2.15", "2001:db8::1", "192.0.2.16", "2001:db9::1", "office.example.org"]
    assert list(filter(staff.has_address, addresses)) == addresses[:2]


def test_by_cookie():
    staff = Staff(Settings(staff_cookies=("wordpress_logged_in_*", "role=editor")))
    theirs = ["a=1; wordpress_logged_in_9f=ann", "role=editor", "a=1;+footpath_staff=1"]
    assert list(filter(staff.has_cookie, [*theirs, "role=reader", "a=wordpress_logged_in_9f=", ""])) == theirs

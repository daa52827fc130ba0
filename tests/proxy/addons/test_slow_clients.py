from tests.rigs.origin import page


def test_a_report_that_never_ends_is_cut_off(start, origin):
    running = start("serve", origin({"/": page("Home")}).url, roles="proxy")
    with running.connect() as connection:
        connection.sendall(b"POST /_footpath/events HTTP/1.1\r\nHost: x\r\nContent-Length: 99\r\n\r\n[")
        assert running.client().get("/").status_code == 200
        assert connection.recv(1) == b""

"""The plain way to do Footpath's rewriting, for comparison."""

from bs4 import BeautifulSoup


def response(flow):
    if "text/html" in flow.response.headers.get("content-type", ""):
        soup = BeautifulSoup(flow.response.content, "lxml")
        for number, link in enumerate(soup.find_all("a", href=True)):
            link["data-fp"] = str(number)
        soup.head.append(soup.new_tag("script", src="/_footpath/tracker.js"))
        flow.response.content = soup.encode()

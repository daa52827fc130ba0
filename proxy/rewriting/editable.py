"""Tracking `contenteditable` elements. A site may save their content, so it must not be rewritten."""

from recommender.markup import tags

ATTRIBUTE = b"contenteditable"
_VOID = frozenset(b"area base br col embed hr img input link meta source track wbr".split())


class Editable:
    """Must be shown every tag, from the one that has the attribute to its end."""

    def __init__(self) -> None:
        self.depth = 0  # how many elements of its name are open, itself included
        self.name = b""

    def follow(self, name: bytes, tag: tags.Token) -> None:
        if self.depth:
            self.depth += (name == self.name) - (name == b"/" + self.name)
        elif name and name not in _VOID and not name.startswith(b"/"):
            value = tags.attribute(tag, ATTRIBUTE)
            if value is not None and value.lower() != b"false":
                self.name, self.depth = name, 1

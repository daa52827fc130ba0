"""The features of each request that the tests for scripts and robots use. They are never stored."""

from functools import cached_property

import polars as pl

from recommender.importing.requests import rooted

# With only these a query is a reader's own choice, however soon it follows.
_CHOICES = (
    r"(?i)(?:^|[&;])(?:pa?ge?[dn]?|p|start|offset|sort\w*|order\w*|dir|lang|locale|hl|tab|view|[cond]|id|title|q|s"
    r"|search|query|cat|tag|page_id|utm_\w+)(?:=[^&;]*)?(?:[&;]|$)"
)
_HINT = (
    r"(?i)(?:^|[^a-z])(?:api|ajax|xhr|json|graphql|fragments?|partials?|widgets?|poll|ping|beacon|track)(?:[^a-z]|$)"
)
_NO_PART_OF_A_PAGE = r"\.(?:txt|xml|pdf|zip|gz)$"
_ICON = r"(?i)icon|manifest|\.ico\b"  # which only some browsers ask for


def _address(url: pl.Expr) -> pl.Expr:
    return rooted(url).str.replace("#.*", "")


def client_hash() -> pl.Expr:
    return pl.col("address").hash() ^ pl.col("agent").hash(1)


class Clues:
    """Call `note` with all the requests, and `described` with those that may be views. Read the rest after that."""

    def __init__(self) -> None:
        self._referrers = [
            pl.DataFrame(schema={"referrer_hash": pl.UInt64, "client_hash": pl.UInt64, "by_file": pl.Boolean})
        ]
        self._loaders = [pl.DataFrame(schema={"client_hash": pl.UInt64, "is_icon": pl.Boolean})]

    def note(self, rows: pl.DataFrame, is_file: pl.Series) -> None:
        target = pl.col("target")
        rows = rows.select(
            "referer",
            target,
            client_hash=client_hash(),
            by_file=pl.lit(is_file) & ~target.str.contains(_NO_PART_OF_A_PAGE),
        )
        self._loaders.append(rows.filter("by_file").select("client_hash", is_icon=target.str.contains(_ICON)).unique())
        referrers = rows.drop("target").drop_nulls("referer").unique()
        self._referrers.append(
            referrers.select(_address(pl.col("referer")).hash().alias("referrer_hash"), "client_hash", "by_file")
        )

    @staticmethod
    def described(rows: pl.DataFrame) -> pl.DataFrame:
        """Return each request's features. `source` is the referrer, if that is a page of the site."""
        target, source = pl.col("target"), _address(pl.col("source"))
        described = rows.select(
            "referred",
            url_hash=target.hash(),
            referrer_hash=pl.when(source.is_not_null()).then(source.hash()),
            client_hash=client_hash(),
            agent=pl.col("agent").hash(),
            size=pl.when(status=200).then(pl.col("size").cast(pl.UInt32, strict=False).fill_null(0)),
            is_navigation=pl.col("destination").is_not_null(),
        )
        if not rows["source"].count():
            return described.with_columns(
                shape=pl.lit(None, pl.UInt64), self_query=False, new_query=False, api_like=False
            )
        (path, query), (source_path, source_query) = _split(target), _split(source)
        names = query.str.replace_all("=[^&]*", "")
        choices_gone = query.str.replace_all("&", "&&").str.replace_all(_CHOICES, "")
        new_query = choices_gone.str.contains("=") & (names != source_query.str.replace_all("=[^&]*", ""))
        # /tea/comments from /tea/ and /pots/comments from /pots/ are one kind of request.
        slug = source_path.str.extract("([^/]{3,})/?$").fill_null("\n")
        blanked = path.str.split(slug).list.join("*").str.replace_all("[0-9]+", "0")
        return described.hstack(
            rows.select(
                shape=(pl.when(path == source_path).then(pl.lit("")).otherwise(blanked) + "?" + names).hash(),
                self_query=(new_query & (path == source_path)).fill_null(False),
                new_query=new_query.fill_null(False),
                api_like=(path + "?" + names).str.contains(_HINT),
            )
        )

    @cached_property
    def referrers(self) -> pl.DataFrame:
        """Each `referrer_hash` and `client_hash` that a request had, and whether it was for a part of the page."""
        return pl.concat(self._referrers).unique()

    @cached_property
    def loaders(self) -> pl.Series:
        """Those who loaded an image, script or style sheet."""
        return pl.concat(self._loaders)["client_hash"].unique()

    @cached_property
    def full_loaders(self) -> pl.Series:
        """Those who loaded more than an icon."""
        return pl.concat(self._loaders).filter(~pl.col("is_icon"))["client_hash"].unique()

    @cached_property
    def with_files(self) -> pl.Series:
        """The addresses that a file has as its referrer."""
        return self.referrers.filter("by_file")["referrer_hash"].unique()


def _split(address: pl.Expr) -> tuple[pl.Expr, pl.Expr]:
    parts = address.str.splitn("?", 2)
    return parts.struct[0], parts.struct[1].fill_null("")

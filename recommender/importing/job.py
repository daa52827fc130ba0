"""Runs one import: it reads every file, and then stores what is new."""

import functools
import itertools
import secrets
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import BinaryIO, NamedTuple

import polars as pl

from recommender.errors import FootpathError
from recommender.files.unpacking import unpacked
from recommender.importing.behaviour.screening import screen
from recommender.importing.coverage import Coverage
from recommender.importing.filtering import ViewFilter, unreadable
from recommender.importing.formats.fields import FileKind
from recommender.importing.formats.recognition import recognise
from recommender.importing.report import REASONS, FileReport, ImportSummary
from recommender.importing.requests import normalised
from recommender.importing.sites import site_of
from recommender.importing.staging import Staging
from recommender.importing.times import DateOrder, with_times
from recommender.settings import Settings
from recommender.site import known_as
from recommender.store import open_pages, pseudonyms
from recommender.store.redis.connection import Store
from recommender.store.views import imports

_FEW_ADDRESSES = 3
_ENOUGH_VIEWS = 100


class Choices(NamedTuple):
    site: str | None = None  # a site's name
    log_format: str | None = None
    dates: DateOrder | None = None
    dry_run: bool = False


class ImportJob:
    """An import. Call `read` for each file, then `finish`. `scratch` is an empty folder that the caller removes."""

    def __init__(self, store: Store, settings: Settings, choices: Choices, scratch: Path) -> None:
        self._store = store
        self._settings = settings
        self._choices = choices
        self._scratch = scratch
        self._staging = Staging(scratch, settings.url_rules())
        self._skipped: Counter[int] = Counter()  # the lines that each earlier import may hold
        self._report = ImportSummary(
            site=known_as(choices.site, store.site_names()) if choices.site else "", dry_run=choices.dry_run
        )

    @property
    def site(self) -> str:
        """The site's name, once it is given or a file has been read."""
        return self._report.site

    def read(self, name: str, raw: BinaryIO) -> None:
        try:
            with unpacked(raw, every_sheet=True) as stream:
                reading = recognise(stream, self._choices.log_format, str(self._scratch))
                file = FileReport(name, reading.format)
                chunks = (normalised(rows, reading.kind) for rows in with_times(reading.chunks, self._choices.dates))
                self._stage_file(file, (rows for rows in chunks if rows.height), reading.kind)
        except FootpathError as error:
            raise FootpathError(f"Cannot import {name}. {error} Nothing was stored.") from None
        except (pl.exceptions.ComputeError, pl.exceptions.PanicException) as error:
            cause = str(error).partition("\n")[0]
            raise FootpathError(f"Cannot import {name} ({cause}). Export it again. Nothing was stored.") from None
        self._report.files.append(file)

    def _stage_file(self, file: FileReport, chunks: Iterator[pl.DataFrame], kind: FileKind) -> None:
        if (first := next(chunks, None)) is None:
            return
        self._report.site = self._report.site or site_of(first, self._store.site_names(), is_log=kind == "log")
        # An export goes where it is sent, as when a site has moved.
        hosts = first["host"].drop_nulls().unique()
        moved = hosts[0] if kind == "export" and self._choices.site and len(hosts) == 1 else None
        failed = 0
        # One chunk is filtered while the next is read.
        with ThreadPoolExecutor(1) as worker:
            staged = worker.submit(lambda: None)
            for rows in itertools.chain([first], chunks):
                if moved:
                    rows = rows.with_columns(pl.col("host").replace(moved, self._report.site))
                bad = rows.select("line", bad=unreadable(kind)).filter("bad")
                if bad.height and file.first_unreadable is None:
                    file.first_unreadable = bad["line"][0]
                file.lines += rows.height
                failed += bad.height
                staged.result()
                staged = worker.submit(self._stage, rows, kind)
            staged.result()
        if failed == file.lines:
            what = "time like 2024-01-31 23:59:59" if first["time"].is_null().all() else "visitor and url"
            raise FootpathError(f"No line from line {file.first_unreadable} on has a readable {what}.")

    def _stage(self, rows: pl.DataFrame, kind: FileKind) -> None:
        self._staging.add(self._filter.views_in(rows, kind), len(self._report.files))

    @functools.cached_property
    def _filter(self) -> ViewFilter:
        # The site's views are still the unnamed site's, if this import will give that its name.
        coverage = Coverage(self._store.site(imports.waiting_for(self._store, self._report.site) or self._report.site))
        return ViewFilter(self._report.site, self._settings, functools.cache(self._key), coverage)

    def _key(self) -> bytes:
        if self._choices.dry_run:
            return pseudonyms.existing_key(self._store) or secrets.token_bytes(32)
        return pseudonyms.permanent_key(self._store)

    def finish(self) -> ImportSummary:
        report = self._report
        report.lines = sum(file.lines for file in report.files)
        if not report.lines:
            raise FootpathError(f"There is nothing to import in {', '.join(file.name for file in report.files)}.")
        if self._staging.rows:
            self._store_views()
        known = self._staging.rows - report.kept - report.dropped.total()
        dropped = self._filter.dropped + report.dropped + Counter(known=known)
        report.dropped = Counter({reason: dropped[reason] for reason in REASONS if dropped[reason]})
        report.notes.extend(self._notes())
        return report

    def _store_views(self) -> None:
        report, coverage = self._report, self._filter.coverage
        site, record = coverage.site, None
        report.dropped += screen(self._staging, self._filter.clues)
        if len(covered := coverage.covered(self._staging.logged())):
            self._staging.rewrite(lambda views: views.filter(~pl.col("view").is_in(covered.implode())))
            report.dropped["tracked"] = len(covered)
        if not report.dry_run:
            if imports.name_site(self._store, report.site):
                report.notes.append(f"The earlier imports, which named no site, now belong to {report.site}.")
            site = self._store.add_site(report.site)
            record = imports.begin(site, [file.name for file in report.files])
        reported = coverage.reported["view"] if self._staging.has_exports else pl.Series(dtype=pl.Binary)
        shared: Counter[int] = Counter()
        owner = record.number if record else None
        for added in self._staging.store(site, owner, reported, self._filter.earlier.erased):
            report.kept += added.views
            report.visitors += added.visitors
            report.dropped["erased"] += added.erased
            shared += added.shared
            self._skipped += added.skipped
        report.dropped["earlier_import"] = self._skipped.total()
        if record and (report.kept or imports.sizes(site)[record.number]):
            open_pages.add_popular(site, self._staging.masker.popular, record.number)
            imports.finish(site, record, dict(shared))
            report.number = record.number
        elif record:
            imports.forget(site, record.number)

    def _notes(self) -> Iterator[str]:
        report, seen = self._report, self._filter
        for file in report.files:
            if file.first_unreadable:
                yield f"The first unreadable line of {file.name} is line {file.first_unreadable}."
        for number, count in sorted(self._skipped.items()):
            yield (
                f"Import {number} read its files differently, and may already hold {count:,} of these lines. To "
                f"correct it, run `footpath imports --undo {number}`, then import its files and these again."
            )
        if seen.other_hosts.total() > self._staging.rows:
            host = seen.other_hosts.most_common(1)[0][0]
            yield f"Many lines are for {host[:80]!a}. If that is the site, give it as --site."
        busiest = sum(count for _, count in seen.addresses.most_common(_FEW_ADDRESSES))
        if seen.from_cloudflare * 2 > seen.log_views:
            yield (
                f"{seen.from_cloudflare / seen.log_views:.0%} of the page views come from Cloudflare's addresses, so "
                "visitors cannot be told apart. Log X-Forwarded-For, or import Cloudflare's own log."
            )
        elif seen.log_views - report.dropped["tracked"] >= _ENOUGH_VIEWS and busiest * 2 > seen.log_views:
            yield (
                f"{busiest / seen.log_views:.0%} of the page views come from {_FEW_ADDRESSES} addresses or fewer. "
                "If they are a load balancer's, visitors are mixed up: log X-Forwarded-For, and name it in --format."
            )
        if report.site == imports.UNNAMED and report.kept:
            yield "Nothing names the site. These views will go to the first site that you serve or give as --site."

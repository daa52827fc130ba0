"""Reading the settings: flags first, then FOOTPATH_* variables, then footpath.toml."""

import difflib
import ipaddress
import os
import re
import ssl
import tomllib
import zoneinfo
from collections.abc import Iterable
from pathlib import Path
from typing import Any, cast

import msgspec
import platformdirs
from msgspec import inspect

from recommender.errors import FootpathError
from recommender.settings import OF_THE_PROCESS, Settings, name_problem
from recommender.site import Site, without_www

FILE = Path("footpath.toml")
_PREFIX = "FOOTPATH_"
_SERVICE_LINK = re.compile(r"_SERVICE_(HOST|PORT)(_|$)|_PORT_\d+_(TCP|UDP|SCTP)")
_FIELDS = {field.name: field for field in msgspec.structs.fields(Settings)}
# The person chose to use the proxy, and a guest fetches nothing on speculation.
_IN_FORWARD_MODE: dict[str, object] = {"identify": "always", "prefetch": "off"}
# Where several folders of one site each give one of these lists, all of them hold.
_ADDED_UP = frozenset("exclude hide_panel count_paths public_paths pin ban rules".split())


def load_settings(**flags: object) -> Settings:
    """Return the settings in force. A flag of None was not given."""
    return _load(flags, defaults={})


def load_forward_settings(**flags: object) -> Settings:
    """Return forward mode's settings. The panel floats there, as the end of a manual's page is far away."""
    settings = _load(flags, defaults={"panel": "floating"})
    tables = tuple(table | _IN_FORWARD_MODE for table in settings.sites)
    return msgspec.structs.replace(settings, sites=tables, **_IN_FORWARD_MODE)


def _load(flags: dict[str, object], defaults: dict[str, object]) -> Settings:
    given = {name: (value, f"{name} in {FILE}") for name, value in _read_file().items()}
    for variable, text in os.environ.items():
        if variable.startswith(_PREFIX) and text and not _is_service_link(variable, text):
            name = variable.removeprefix(_PREFIX).lower()
            given[name] = (_from_text(name, text, variable), variable)
    given |= {name: (value, "--" + name.replace("_", "-")) for name, value in flags.items() if value is not None}
    values = {name: _checked(name, value, source) for name, (value, source) in given.items()}
    values["data"] = str(Path(str(values.get("data") or platformdirs.user_data_dir("footpath"))).expanduser())
    if values.get("sites"):
        if values.get("public_url"):
            raise FootpathError(f"{given['public_url'][1]} names one site. Give public_url in each [[sites]] table.")
        tables = _checked_sites(cast("list[dict[str, object]]", values["sites"]))
        # A login goes into its site's table, so that a command for any other address does not send it.
        if login := values.pop("crawl_headers", None):
            check_login(login, len({_site_of(table).name for table in tables}))
            tables = [{"crawl_headers": login} | table for table in tables]
        values["sites"] = tables
    return msgspec.convert(defaults | values, Settings)


def check_login(crawl_headers: object, sites: int) -> None:
    """Refuse a login that would be sent to several sites."""
    if crawl_headers and sites > 1:
        raise FootpathError(
            f"crawl_headers is one site's login, and would be sent to all {sites}. "
            "Move it into that site's [[sites]] table in footpath.toml."
        )


def _is_service_link(variable: str, text: str) -> bool:
    """Whether Kubernetes or Docker set this variable, for a service whose name begins with footpath."""
    is_setting = variable.removeprefix(_PREFIX).lower() in _FIELDS
    return not is_setting and bool(_SERVICE_LINK.search(variable) or re.match(r"(tcp|udp|sctp)://", text))


def _checked_sites(tables: list[dict[str, object]]) -> list[dict[str, object]]:
    by_host: dict[str, list[dict[str, object]]] = {}
    checked = []
    for number, table in enumerate(tables, 1):
        where, own = f"site {number} of [[sites]]", dict(table)
        if not isinstance(origin := own.pop("origin", None), str):
            raise FootpathError(f'Give {where} its own address, like origin = "http://127.0.0.1:8000".')
        if misplaced := sorted(OF_THE_PROCESS.intersection(own)):
            raise FootpathError(f"{misplaced[0]} is for all sites, not {where}. Move it above the first [[sites]].")
        own = {name: msgspec.to_builtins(_checked(name, value, f"{name} in {where}")) for name, value in own.items()}
        checked.append({"origin": origin, **own})
        by_host.setdefault(without_www(_site_of(checked[-1]).name), []).append(checked[-1])
    for name, folders in by_host.items():
        sites = list(map(_site_of, folders))
        if len(sites) > 1 and (any(site.public for site in sites) or len({site.origin for site in sites}) > 1):
            raise same_host_error(name)
        joined = _joined_settings(name, folders)
        for table in folders:
            table |= joined
    return checked


def _site_of(table: dict[str, object]) -> Site:
    return Site.at(str(table["origin"]), str(table.get("public_url", "")))


def same_host_error(name: str) -> FootpathError:
    return FootpathError(f"Sites are told apart by host, and two are {name}. Give each its own public_url.")


def _joined_settings(host: str, folders: list[dict[str, object]]) -> dict[str, object]:
    """Folders of one host are one site, so a setting of any of them holds for all."""
    joined: dict[str, Any] = {}
    for name, value in (setting for table in folders for setting in table.items() if setting[0] != "origin"):
        if name in joined and name in _ADDED_UP:
            joined[name] = (*joined[name], *cast("Iterable[object]", value))
        elif joined.setdefault(name, value) != value:
            raise FootpathError(f"The folders of {host} are one site, and differ in {name}. Give it for one of them.")
    return joined


def site_at(url: str, settings: Settings) -> tuple[Site, Settings]:
    """Return the site that a command names by its own or its public address, and that site's settings."""
    asked = Site.at(url, settings.public_url)
    listed = settings.listed_sites()
    found = [site for site in listed if asked.origin == site.public] or [
        site for site in listed if asked.origin == site.origin
    ]
    if len({site.name for site in found}) > 1:
        raise FootpathError(f"Several of [[sites]] have the origin {asked.origin}. Name one by its public_url.")
    if found:
        return found[0], settings.of_site(found[0].name)
    # With another scheme or port, a listed host still names that site's catalog.
    return asked, msgspec.structs.replace(settings.of_site(asked.name), public_url=settings.public_url)


def _read_file() -> dict[str, object]:
    try:
        return tomllib.loads(FILE.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return {}
    except UnicodeDecodeError:
        raise FootpathError(f"{FILE} is not UTF-8 text. Save it as UTF-8.") from None
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise FootpathError(f"Cannot read {FILE}: {error}") from None


def kind_of(name: str) -> inspect.Type:
    described = inspect.type_info(_FIELDS[name].type)
    return described.type if isinstance(described, inspect.Metadata) else described


def _from_text(name: str, text: str, source: str) -> object:
    kind = kind_of(name) if name in _FIELDS else None
    is_list = isinstance(kind, inspect.VarTupleType)
    if is_list and name not in ("sites", "rules") and not text.startswith("["):
        return [part.strip() for part in text.split(",") if part.strip()]
    if not is_list and not isinstance(kind, inspect.DictType):
        return text
    try:
        return msgspec.json.decode(text)
    except msgspec.DecodeError:
        raise FootpathError(f"{source} is not valid JSON. See docs/settings.md.") from None


def _checked(name: str, value: object, source: str) -> object:
    if name not in _FIELDS:
        raise FootpathError(f"{source} is not a setting. {_nearest(name, _FIELDS)}")
    if name == "rules" and isinstance(value, list | tuple):
        value = [_with_lists(rule) if isinstance(rule, dict) else rule for rule in value]
    try:
        value = msgspec.convert(value, _FIELDS[name].type, strict=False)
        _check_meaning(name, value)
    except ValueError as error:
        kind = kind_of(name)
        problem = f"use {' or '.join(map(str, kind.values))}" if isinstance(kind, inspect.LiteralType) else error
        raise FootpathError(f"{source} is not valid: {problem}") from None
    return value


def _with_lists(rule: dict[str, object]) -> dict[str, object]:
    """A rule may give one pattern in place of a list."""
    return rule | {kind: [rule[kind]] for kind in ("pin", "ban", "only") if isinstance(rule.get(kind), str)}


def _check_meaning(name: str, value: object) -> None:
    match name, value:
        case "listen" | "admin", str(address):
            split_address(address)
        case "time_zone", str(zone) if zone != "UTC" and zone not in zoneinfo.available_timezones():
            raise ValueError("name a zone like Europe/Oslo")
        case "trusted_proxies" | "staff_addresses", tuple(networks):
            for network in networks:
                ipaddress.ip_network(network, strict=False)
        case "exclude" | "public_paths", tuple(patterns):
            if wrong := [pattern for pattern in patterns if not pattern.startswith(("/", "*"))]:
                raise ValueError(f"{wrong[0]!r} must begin with / or *")
        case "sections", tuple(ids) if len(set(ids)) < len(ids):
            raise ValueError("name each section once")
        case "labels" | "slots" | "sections", dict(given) | tuple(given):
            from recommender.sections import GUEST_SECTION_IDS, LABELS, SECTION_IDS  # it imports NumPy

            sections = SECTION_IDS.union(GUEST_SECTION_IDS if name == "sections" else ())
            noun, known = ("label", LABELS.keys()) if name == "labels" else ("section", sections)
            if wrong := [key for key in given if key not in known]:
                raise ValueError(f"there is no {noun} {wrong[0]!r}. {_nearest(wrong[0], known)}")
        case "country_database", str(path) if path:
            from recommender.dimensions.countries import CountryDatabase

            try:
                CountryDatabase(path)
            except FootpathError as error:
                raise ValueError(error) from None
        case "goals" | "funnels", dict(given):
            if wrong := [key for key in given if name_problem(key)]:
                raise ValueError(f"{wrong[0]!r} will not do: {name_problem(wrong[0])}")
        case "origin_ca", str(path) if path:
            try:
                ssl.create_default_context(cafile=path)
            except OSError:
                raise ValueError(f"{path} is not a readable PEM file of certificates") from None


def _nearest(name: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(name.lower(), list(known), n=1)
    return f"Did you mean {close[0]}?" if close else "See docs/settings.md."


def split_address(address: str) -> tuple[str, int]:
    found = re.fullmatch(r"(?:\[([0-9A-Fa-f:.]+)\]|([\w.-]+)):([0-9]{1,5})", address)
    if found is None or int(found[3]) > 65535:
        raise ValueError("write it as HOST:PORT, like 127.0.0.1:8080")
    return found[1] or found[2], int(found[3])

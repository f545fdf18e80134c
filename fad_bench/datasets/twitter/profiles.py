"""Numeric features from a Twitter profile, in any of the forms that the datasets keep one."""

from collections.abc import Mapping
from datetime import UTC, date, datetime
from math import nan
from typing import Any

# Each feature's names in versions 1.1 and 2 of Twitter's API.
_COUNTS = {
    "followers": ("followers_count", "followers_count"),
    "following": ("friends_count", "following_count"),
    "tweets": ("statuses_count", "tweet_count"),
    "listed": ("listed_count", "listed_count"),
}
_LENGTHS = {
    "name_length": ("name", "name"),
    "username_length": ("screen_name", "username"),
    "description_length": ("description", "description"),
}
_FLAGS = ("protected", "verified")
_OLDER_FLAGS = (
    "geo_enabled",
    "contributors_enabled",
    "is_translator",
    "is_translation_enabled",
    "profile_background_tile",
    "profile_use_background_image",
    "has_extended_profile",
    "default_profile",
)
SHARED_NAMES = (*_COUNTS, *_LENGTHS, "age_days", "default_avatar", *_FLAGS)
PROFILE_NAMES = (*SHARED_NAMES, *_OLDER_FLAGS, "favourites")

# TwiBot-20 keeps each value as Python prints it, plus a space; Cresci-15 is a database dump.
_BLANK = ("", "None", "NULL")


def profile_row(profile: Mapping[str, Any], collected: date) -> list[float]:
    """A value for each of `PROFILE_NAMES`, NaN where the profile has none."""
    fields = {**profile, **(profile.get("public_metrics") or {})}
    return [
        *(_count(fields.get(old, fields.get(new))) for old, new in _COUNTS.values()),
        *(_length(fields.get(old, fields.get(new))) for old, new in _LENGTHS.values()),
        _age(plain(fields.get("created_at")), collected),
        _default_avatar(fields),
        *(_flag(fields.get(name)) for name in _FLAGS + _OLDER_FLAGS),
        _count(fields.get("favourites_count")),
    ]


def plain(value: Any) -> str:
    """A field as text, empty if it is missing."""
    text = "" if value is None else str(value).strip()
    return "" if text in _BLANK else text


def _count(value: Any) -> float:
    return float(plain(value) or nan)


def _length(value: Any) -> float:
    return nan if value is None else len(plain(value))


def _flag(value: Any) -> float:
    return nan if value is None else plain(value).lower() in ("true", "1")


def _default_avatar(fields: Mapping[str, Any]) -> float:
    if "default_profile_image" in fields:
        return _flag(fields["default_profile_image"])
    if (url := fields.get("profile_image_url")) is None:
        return nan
    return not plain(url) or "default_profile_images" in url


def _age(created: str, collected: date) -> float:
    if not created:
        return nan
    if created[0].isdigit():
        moment = datetime.fromisoformat(created)
    else:
        moment = datetime.strptime(created, "%a %b %d %H:%M:%S %z %Y")
    day = moment.astimezone(UTC).date() if moment.tzinfo else moment.date()
    return (collected - day).days

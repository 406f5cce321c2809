"""The Noto fonts, from conda-forge. A set is installed once, when a PDF first needs a script that the machine lacks."""

import subprocess
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from nightdesk.servers.programs import cache_folder, failure_of, install_once, is_installed
from queue_specs.errors import NightdeskError

_MEGABYTES = {"font-ttf-noto": 22, "font-ttf-noto-cjk": 180, "font-ttf-noto-emoji": 19}


def installed_fonts() -> list[Path]:
    return [folder for package in _MEGABYTES if is_installed(folder := cache_folder() / package)]


def install_fonts(characters: Iterable[str]) -> None:
    """The sets that should have these characters."""
    wanted = {
        package: character for character in sorted(characters, reverse=True) if (package := _package_for(character))
    }
    for package, character in sorted(wanted.items()):
        try:
            install_once(cache_folder() / package, [package], f"the fonts {package} ({_MEGABYTES[package]} MB)")
        except (OSError, subprocess.SubprocessError) as error:
            raise NightdeskError(
                f"This machine has no font for {character} ({unicodedata.name(character, 'unnamed')}), and {package} "
                f"could not be installed from conda-forge ({failure_of(error)}). Install a font that has it (on "
                "Debian: apt install fonts-noto), or save as .docx."
            ) from None


def _package_for(character: str) -> str | None:
    category, width = unicodedata.category(character), unicodedata.east_asian_width(character)
    if category in ("Co", "Cn"):  # private, or not assigned
        return None
    if category in ("So", "Sk") and (character >= "\U0001f000" or (width == "W" and character < "\u2e80")):
        return "font-ttf-noto-emoji"
    is_east_asian = width in ("W", "F", "H") or unicodedata.name(character, "").startswith("HANGUL")
    return "font-ttf-noto-cjk" if is_east_asian else "font-ttf-noto"

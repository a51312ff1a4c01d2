"""A page for each notebook and for each file that one links to, and the navigation between them."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from bs4 import BeautifulSoup, Tag
from pygments.formatters import HtmlFormatter

from jazzlab import host
from jazzlab.course.site.cells import TEMPLATES, cells_html
from jazzlab.course.site.prose import code_html, markdown_html
from jazzlab.display import render

INDEX = "index.html"
_LANGUAGES = {
    ".jazz": "jazz", ".jinc": "jazz", ".ec": "easycrypt", ".eca": "easycrypt", ".py": "python", ".c": "c",
    ".h": "c", ".s": "gas", ".toml": "toml", ".md": "markdown",
}  # fmt: skip


@dataclass
class Page:
    source: Path
    name: str
    title: str = ""
    body: str = ""
    sections: list[tuple[str, str]] = field(default_factory=list)
    """The anchor and the text of each second-level heading."""


@dataclass(frozen=True)
class Site:
    files: Mapping[str, bytes]
    warnings: tuple[str, ...]


def build_site(notebooks: Mapping[Path, Any], *, solutions: bool = False) -> Site:
    """Makes the files of a site from notebooks that are in reading order and have their outputs."""
    builder = _Builder()
    lessons = [builder.page(path.resolve(), path.stem) for path in notebooks]
    for page, notebook in zip(lessons, notebooks.values(), strict=True):
        page.body = cells_html(notebook, page.source.parent, partial(builder.finish, page), solutions)
        page.title = page.title or page.source.stem
    while builder.linked:
        builder.fill(builder.linked.pop())

    template = TEMPLATES / "page.html"
    files = {
        page.name: render(template, page=page, lessons=lessons).encode() for page in builder.pages.values()
    }
    files[INDEX] = files[lessons[0].name]
    colours = HtmlFormatter(style="default").get_style_defs(".highlight")  # type: ignore[no-untyped-call]
    files["site.css"] = f"{colours}\n{host.read_text(TEMPLATES / 'site.css')}".encode()
    return Site(files | builder.assets, tuple(dict.fromkeys(builder.warnings)))


class _Builder:
    """Collects the pages and assets. They all go in one folder, so that a link is only a name."""

    def __init__(self) -> None:
        self.pages: dict[Path, Page] = {}
        self.linked: list[Page] = []
        self.assets: dict[str, bytes] = {}
        self.warnings: list[str] = []
        self._names: dict[str, Path | None] = {INDEX: None, "site.css": None}

    def page(self, source: Path, stem: str) -> Page:
        self.pages[source] = Page(source, self._name(source, stem, ".html"))
        return self.pages[source]

    def fill(self, page: Page) -> None:
        text = host.read_text(page.source, errors="replace")
        if page.source.suffix == ".md":
            page.body = f'<div class="prose">{self.finish(page, markdown_html(text))}</div>'
        else:
            page.body = code_html(text, _LANGUAGES[page.source.suffix])
        page.title = page.title or f"{page.source.parent.name}/{page.source.name}"

    def finish(self, page: Page, html: str) -> str:
        """Gives the headings their anchors, and points links and images into the site."""
        soup = BeautifulSoup(html, "html.parser")
        for heading in soup.find_all(re.compile(r"^h[1-6]$")):
            text = heading.get_text().strip()
            heading["id"] = anchor = text.replace(" ", "-")  # as in JupyterLab
            if heading.name == "h1":
                page.title = page.title or text
            elif heading.name == "h2":
                page.sections.append((anchor, text))
        for link in soup.find_all("a", href=True):
            self._follow(page, link, "href")
        for image in soup.find_all("img", src=True):
            self._follow(page, image, "src")
        return str(soup)

    def _follow(self, page: Page, tag: Tag, attribute: str) -> None:
        address = urlsplit(written := str(tag[attribute]))
        if attribute == "src" and address.netloc:
            self.warnings.append(f"{page.source.name}: the image {written} will not show offline")
        if address.scheme or address.netloc or not address.path:
            return
        name = self._include((page.source.parent / unquote(address.path)).resolve())
        if name is None:
            self.warnings.append(f"{page.source.name}: {written} is not in the site")
            del tag[attribute]
        else:
            tag[attribute] = quote(name) + (f"#{address.fragment}" if address.fragment else "")

    def _include(self, path: Path) -> str | None:
        if path in self.pages:
            return self.pages[path].name
        if not path.is_file() or path.suffix == ".ipynb":
            return None
        if path.suffix in _LANGUAGES:
            self.linked.append(self.page(path, f"{path.parent.name}-{path.name}"))
            return self.pages[path].name
        name = self._name(path, f"{path.parent.name}-{path.stem}", path.suffix)
        self.assets[name] = path.read_bytes()
        return name

    def _name(self, source: Path, stem: str, suffix: str) -> str:
        name, number = f"{stem}{suffix}", 1
        while self._names.setdefault(name.casefold(), source) != source:
            number += 1
            name = f"{stem}-{number}{suffix}"
        return name

#!/usr/bin/env python3
"""Lists the public API, from the pages that `cargo doc` has written.

Usage: scripts/api.py target/doc/wgfft > api.txt
"""

import html
import re
import sys
from collections.abc import Iterator
from pathlib import Path

DECLARATION = re.compile(r'<pre class="rust item-decl">(.*?)</pre>', re.DOTALL)
HEADER = re.compile(r'<h([34]) class="code-header">(.*?)</h\1>', re.DOTALL)
REEXPORT = re.compile(r"<dt[^>]*><code>(pub (?:use|extern crate) .*?)</code>", re.DOTALL)

# Each compiler adds automatic traits of its own, and users lean only on these.
AUTOMATIC = re.compile(r"^impl(<.*?>)? !?(Send|Sync|Unpin) for")
UNSTABLE = "StructuralPartialEq"


def text(markup: str) -> str:
    """On one line, and without the links that fold things away."""
    markup = re.sub(r"<summary.*?</summary>", "", markup, flags=re.DOTALL)
    markup = re.sub(r"</?div[^>]*>", " ", markup)
    line = " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).split())
    return line.replace("( ", "(").replace(", )", ")").replace(" ⓘ", "").rstrip(",")


def impls(markup: str) -> Iterator[str]:
    """Each method of the type's own, and each trait that it has."""
    is_own = False
    for level, header in HEADER.findall(markup):
        line = text(header)
        if level == "3":
            is_own = " for " not in line
        if is_own == (level == "4") and UNSTABLE not in line:
            yield line


def listing(page: Path) -> Iterator[str]:
    markup = page.read_text().partition('id="blanket-implementations"')[0]
    written, _, automatic = markup.partition('id="synthetic-implementations"')
    yield from map(text, DECLARATION.findall(written))
    yield from sorted(f"    {line}" for line in impls(written))
    yield from (f"    {line}" for line in impls(automatic) if AUTOMATIC.match(line))


def main() -> None:
    root = Path(sys.argv[1])
    print("\n".join(map(text, REEXPORT.findall((root / "index.html").read_text()))))
    for page in sorted(root.rglob("*.*.html")):
        if lines := list(listing(page)):
            path = "::".join([*page.parent.relative_to(root.parent).parts, page.stem.split(".")[1]])
            print(f"\n{path}", *lines, sep="\n")


if __name__ == "__main__":
    main()

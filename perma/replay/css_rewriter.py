"""The rewriting of URLs in CSS.

Only the tokens of CSS Syntax Level 3 that can hold or hide a URL are parsed. The rest stays as it was written, old
browsers' hacks included. tinycss2 finds the same URLs, as a test shows, but is too slow for a request.
"""

import re

from perma.replay.url_rewriter import UrlRewriter, UrlRole

ESCAPE = r"\\(?:[0-9a-f]{1,6}[ \t\n]?|[^\n])"
TOKEN = re.compile(
    rf"""
      /\*.*?(?:\*/|\Z)
    | (?P<quote>["'])(?P<string>(?:(?!(?P=quote))[^\\\n]|{ESCAPE}|\\\n?)*+)(?:(?P=quote)|\Z|(?P<broken>(?=\n)))
    | (?<![-\w@#])url\((?![ \t\n]*+["'])(?P<bare>(?:[^)\\]|\\.?)*+)\)?
    | (?<![-\w@#])(?P<opening>url|(?:-webkit-)?image-set)\(
    | @(?P<rule>import|namespace)(?![-\w])
    | (?P<defined>:defined)(?![-\w])
    | \\[^\n][-\w]*
    | (?P<mark>[();{{}}])
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
BARE_ADDRESS = re.compile(rf"""[ \t\n]*+((?:[^\x00-\x20\x7f"'(\\]|{ESCAPE})*+)[ \t\n]*""", re.IGNORECASE)
MAY_NEED_REWRITING = re.compile(r"url\(|@import|image-set\(|:defined", re.IGNORECASE)
ANY_ELEMENT = ":nth-child(n)"
"""Stands for `:defined`, with the same weight. Pages hide a custom element until a script defines it."""


def rewrite_css(css: str, rewriter: UrlRewriter) -> str:
    if not MAY_NEED_REWRITING.search(css):
        return css
    rule, brackets = "", []

    def replace(token: re.Match[str]) -> str:
        nonlocal rule
        address = None
        if token["defined"]:
            return ANY_ELEMENT
        if token["mark"] == "(" or token["opening"]:
            brackets.append(bool(token["opening"]))
        elif token["mark"] == ")":
            del brackets[-1:]
        elif token["mark"] or token["rule"]:
            rule = (token["rule"] or "").lower()
            brackets.clear()
        elif token["bare"] is not None and (bare := BARE_ADDRESS.fullmatch(token["bare"])):
            address = bare[1]
        elif token["quote"] and token["broken"] is None and (brackets[-1] if brackets else rule == "import"):
            address = token["string"]
        if address is None or rule == "namespace":
            return token[0]
        plain = _unescaped(address)
        rewritten = rewriter.rewrite(plain, UrlRole.STYLE if rule == "import" else UrlRole.MEDIA)
        if rewritten == plain:
            return token[0]
        return _quoted(rewritten) if token["quote"] else f"url({_quoted(rewritten)})"

    return TOKEN.sub(replace, re.sub(r"\r\n?|\f", "\n", css))


def _unescaped(text: str) -> str:
    def character(escape: re.Match[str]) -> str:
        if not escape[1]:
            return escape[2].strip("\n")
        point = int(escape[1], 16)
        return chr(point) if 0 < point < 0xD800 or 0xDFFF < point <= 0x10FFFF else "\ufffd"

    return re.sub(r"\\(?:([0-9a-fA-F]{1,6})[ \t\n]?|(.?))", character, text, flags=re.DOTALL)


def _quoted(text: str) -> str:
    return '"{}"'.format(re.sub(r'["\\<\x00-\x1f]', lambda found: f"\\{ord(found[0]):x} ", text))

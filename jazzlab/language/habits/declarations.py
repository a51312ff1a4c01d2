"""Habits in signatures, declarations and preprocessor lines."""

from __future__ import annotations

import re

from jazzlab.language.foreign_names import TYPE, word_type
from jazzlab.language.habits.rule import PARENTHESES, Match, rule

_QUALIFIERS = r"(?:(?:static|const|volatile|register|extern)\s+)*"
_STORAGE = r"(?:(?:reg|stack)(?:\s+(?:const|mut))?(?:\s+ptr)?|inline)\s+"
_LENGTH = r"(?:\s*\[(?P<length>[^\]]*)\])?"
_ADDRESS = "A pointer is a plain `reg u64`, read as `[p + offset]` with the offset in bytes."
_WHERE = "A variable lives in a `reg`, on the `stack`, or `inline` if it is known when compiling."


def _rust_type(text: str) -> tuple[str, str | None]:
    """The word type, and the length of an array. A slice or a raw pointer is an address."""
    if array := re.search(r"\[\s*\d*_?(\w*)\s*;\s*([^\]]+)\]", text):
        return word_type(array[1]), array[2].strip()
    return "u64" if text.strip() == "int" or re.search(r"[&*\[]", text) else word_type(text.strip()), None


def _parameter(text: str) -> str:
    if re.match(rf"#|{_STORAGE}\w+(\[.*\])?\s+\w+(\s+\w+)*$", text) and not re.search(r"_t\b", text):
        return text
    if rust := re.fullmatch(r"(?:mut\s+)?(\w+)(?:\s*:(.+))?", text):
        name, (word, length) = rust[1], _rust_type(rust[2] or "u64")
    elif c := re.fullmatch(
        rf"(?:{_STORAGE})?{_QUALIFIERS}(?P<type>{TYPE})\b(?:\s+const)?\s*(?P<star>\*?)\s*(?:restrict\s+)?"
        rf"(?P<name>\w+){_LENGTH}",
        text,
    ):
        name, length = c["name"], c["length"]
        word = "u64" if c["star"] or length == "" else word_type(c["type"])
    else:
        return text
    return f"reg ptr {word}[{length}] {name}" if length else f"reg {word} {name}"


def _signature(match: Match) -> str:
    words, result = match["before"].split(), (match["result"] or match["type"] or "").strip()
    linkage = "inline " if "inline" in words else "export "
    if not {"export", "pub", "inline"} & {*words} and ("static" in words or match["keyword"] == "fn"):
        linkage = ""
    texts = [text.strip() for text in match["parameters"][1:-1].split(",")]
    parameters = ", ".join(_parameter(text) for text in texts if text not in ("", "void"))
    results = [text.strip() for text in result.strip("()").split(",")]
    results = [
        text if re.match(f"#|{_STORAGE}", text) else f"reg {_rust_type(text)[0]}"
        for text in results
        if text not in ("", "void", "None")
    ]
    arrow = f" -> {', '.join(results)}" if results else ""
    fixed = f"{linkage}fn {match['name']}({parameters}){arrow} {{"
    return match[0] if re.sub(r"[\s(){]", "", fixed) == re.sub(r"[\s(){]", "", match[0]) else fixed


def _variable(storage: str, word: str, name: str, length: str | None, value: str | None) -> str:
    """A declaration. An array's initial values become assignments."""
    value = value and value.strip()
    if length is None:
        return f"{storage or 'reg'} {word} {name}{f' = {value}' if value else ''};"
    cells = [cell.strip() for cell in (value or "").strip("{}[]").split(",") if cell.strip()]
    declared = f"{storage or 'stack'} {word}[{length or len(cells)}] {name};"
    if fill := re.fullmatch(r"\{\s*(0)\s*\}|\[\s*(\w+?)(?:_?u\d+)?\s*;.*\]", value or ""):
        return f"{declared} inline int i; for i = 0 to {length} {{ {name}[i] = {fill[1] or fill[2]}; }}"
    if length.isdigit() and cells and int(length) <= 16:
        cells += ["0"] * (int(length) - len(cells))
    return " ".join([declared, *(f"{name}[{index}] = {cell};" for index, cell in enumerate(cells))])


def _c_variables(match: Match) -> str:
    storage, fixed = (match["storage"] or "").strip(), []
    if match["type"] == "int" and not storage and re.fullmatch(r"[ijk\s,]+", match["names"]):
        storage = "inline"  # These are the names of loop counters.
    word = "int" if (storage, match["type"]) == ("inline", "int") else word_type(match["type"])
    for text in re.findall(rf"(?:\{{[^}}]*\}}|{PARENTHESES}|[^,])+", match["names"]):
        each = re.fullmatch(
            rf"\s*(?P<star>\*?)\s*(?P<name>\w+){_LENGTH}\s*(?:=(?P<value>.*))?", text, re.DOTALL
        )
        if each is None:
            return match[0]
        length = match["length"] or each["length"]
        fixed.append(_variable(storage, "u64" if each["star"] else word, each["name"], length, each["value"]))
    return " ".join(fixed)


def _let(match: Match) -> str:
    value = match["value"]
    word, length = _rust_type(match["type"] or (value if (value or "").startswith("[") else "u64"))
    return _variable("", word, match["name"], length, value)


def _constant(name: str, word: str, length: str | None, value: str) -> str:
    value = value.strip()
    if length is None:
        return f"param int {name} = {value};"
    cells = [cell.strip() for cell in value.strip("{}[]").split(",") if cell.strip()]
    return f"{word}[{length or len(cells)}] {name} = {{{', '.join(cells)}}};"


_ANYWHERE = (
    rule(
        r"^#\s*define\s+\w+\(.*",
        "Jasmin has no macros",
        None,
        "Write an `inline fn`: it is expanded at every call, and costs nothing.",
    ),
    rule(
        r"^#\s*define\s+(\w+)\s+(.+?);?$",
        "Jasmin has no `#define`",
        r"param int \1 = \2;",
        "It goes outside every function.",
    ),
    rule(r'^#\s*include\s*("[^"]*")$', "Jasmin has no `#include`", r"require \1"),
    rule(
        r"^(#\s*include\s*<|use\s+\w+::).*",
        "Jasmin has no standard library",
        None,
        'Delete this line: `u8` to `u256` are built in. `require "file.jinc"` reads a file of your own.',
    ),
    rule(
        r"^#\s*(if|ifdef|ifndef|else|endif|pragma|undef)\b.*",
        "Jasmin has no preprocessor",
        None,
        "An `if` on a `param` is decided when compiling, and `require` reads each file only once.",
    ),
    rule(
        r"^(?:typedef\s+|pub\s+)?(struct|union|class)\b\s*\w*\s*[{:]?$",
        r"Jasmin has no `\1`",
        None,
        "Keep the fields in an array, and name their positions with `param int`.",
    ),
    rule(r"^(typedef\s+)?enum\b\s*\w*\s*\{?$", "Jasmin has no `enum`", None, "Give each name a `param int`."),
    rule(
        rf"^typedef\s+(?P<type>{TYPE})\s+(?P<name>\w+){_LENGTH}\s*;",
        "Jasmin has no `typedef`",
        lambda m: f"type {m['name']} = {word_type(m['type'])}{f'[{m[3]}]' if m['length'] else ''};",
    ),
)

TOP_LEVEL = (
    *_ANYWHERE,
    rule(
        rf"^(?P<before>(?:(?:export|pub|static|inline|extern|const|unsafe)\s+)*)"
        rf"(?:(?P<keyword>fn|def|func|function)\s+|(?P<type>(?:{_STORAGE})?(?:{TYPE})(?:\s*\*\s*|\s+)))?"
        rf"(?P<name>(?(keyword)|(?(type)|(?<=export )))\w+)\s*(?P<parameters>{PARENTHESES})"
        r"(?:\s*(?:->|:)(?P<result>[^:{]+))?\s*[:{;]?$",
        "this is not how Jasmin writes a function's signature",
        _signature,
        f"Each parameter and result says where it lives. {_ADDRESS}",
    ),
    rule(
        r"^(?:pub\s+)?(?:const|static)\s+(\w+)\s*:\s*(\[.*?\]|\w+)\s*=(.*?);?$",
        "this is not how Jasmin writes a constant",
        lambda m: _constant(m[1], *_rust_type(m[2]), m[3]),
    ),
    rule(
        rf"^(?=static|const|[^=]*\w\s+\w+\s*\[){_QUALIFIERS}(?P<type>{TYPE})\s+(?P<name>\w+){_LENGTH}\s*=(?P<value>.*?);?$",
        "this is not how Jasmin writes a constant",
        lambda m: _constant(m["name"], word_type(m["type"]), m["length"], m["value"]),
    ),
    rule(
        r"^(import\s+\w|from\s+[\w.]+\s+import\b).*",
        "Jasmin has no `import`",
        None,
        'A Python cell starts with the line `%%python`. In Jasmin, `require "file.jinc"` reads a file.',
    ),
    rule(r"^(?:param|const)\s+(\w+\s*=)", "a `param` needs a type", r"param int \1"),
)

_VARIABLES = rf"(?P<storage>{_STORAGE})?{_QUALIFIERS}(?P<type>{TYPE})\b{_LENGTH}(?P<names>[\s*].*?);?$"

LOCAL = (
    *_ANYWHERE,
    rule(
        r"\b__u?int128(_t)?\b",
        "a general register holds at most 64 bits",
        None,
        "Keep the halves in two words: `high, low = a * b;` gives a full product.",
    ),
    rule(
        r"^(?:let|var|auto)\s+(?:mut\s+)?(?P<name>\w+)\s*(?::\s*(?P<type>[^=]+?)\s*)?(?:=\s*(?P<value>.*?))?;?$",
        "a declaration starts with a storage class and a type",
        _let,
        _WHERE,
    ),
    rule(rf"^(?=[^=]*\*){_VARIABLES}", "Jasmin has no pointer types", _c_variables, _ADDRESS),
    rule(
        rf"^(?=[^=]*[\s,](?!(?:{TYPE})\b)\w+\s*\[){_VARIABLES}",
        "the length of an array is part of its type",
        _c_variables,
    ),
    rule(rf"^(?=[^=]*=\s*\{{){_VARIABLES}", "only a global array can be given as a list", _c_variables),
    rule(
        rf"^(?!{_STORAGE}){_VARIABLES}",
        "a variable needs a storage class before its type",
        _c_variables,
        _WHERE,
    ),
    rule(
        rf"^(?=[^=]*,[^=]*=|[^,]*=[^(]*,\s*\w+\s*[,;]){_VARIABLES}",
        "a declaration gives a value to all of its variables, or to none",
        _c_variables,
    ),
    rule(
        rf"^(reg|stack)\s+(?!(?:{TYPE}|ptr|mut|const)\b)(?=\w+\s*[=;,])",
        "a variable needs a type after its storage class",
        r"\1 u64 ",
    ),
)

"""The form in which results are recorded, and the ways in which a later release may differ from them.

A record is JSON. Its numbers must agree to 1e-9 and all else exactly, except inside these wrappers:

    {"starts": {NAME: VALUE}}   more names may follow: columns, fields
    {"includes": [VALUE]}       more items may stand anywhere: notes, flags, indicators
    {"row": TEXT}               more words may follow: a line of an aligned table
    {"arguments": {...}}        more arguments may be added, if they have defaults and move no other
"""

import csv
import inspect
import io
import json
import math
import re
import zlib

TOLERANCE = 1e-9
LONGEST_KEPT_WHOLE = 6

# What depends on the machine or the engine, and the lists that grow with each release.
UNPROMISED = [
    (r" in [\d.,]+ s on .*", " in ..."),
    (r"^(PASS|FAIL): .* gives ", r"\1: ... gives "),
    (r"^(Doubtful bars)\b.*", r"\1 ..."),
    (r"(The metrics are) .*", r"\1 ..."),
    # The release had no way past a bad price. Its message is kept whole, and now goes on to name one.
    (r"(positive and finite, not \S+)\. Correct it, or drop such rows with --bad-rows skip$", r"\1"),
]


def checksum(cells):
    return f"{zlib.crc32(json.dumps(cells).encode()):08x}"


def rounded(cell):
    """JSON has no NaN or infinity, and twelve digits are more than are compared."""
    if not isinstance(cell, float):
        return cell
    if not math.isfinite(cell):
        return None if math.isnan(cell) else str(cell)
    return int(cell) if cell.is_integer() and abs(cell) < 1e15 else float(f"{cell:.12g}")


def column(cells):
    """The cells, or for a long column its ends and sums that change if any cell changes or moves."""
    cells = [rounded(cell) for cell in cells]
    if len(cells) <= LONGEST_KEPT_WHOLE:
        return cells
    is_number = [isinstance(cell, int | float) for cell in cells]
    weighted = [cell * (1 + row * 0.618034 % 1) for row, cell in enumerate(cells) if is_number[row]]
    # Gains and losses are summed apart, so that neither sum loses digits by cancelling.
    sums = [rounded(math.fsum(max(sign * term, 0) for term in weighted)) for sign in (1, -1)]
    others = checksum([0 if number else cell for number, cell in zip(is_number, cells, strict=True)])
    return {"rows": len(cells), "ends": [cells[0], cells[-1]], "sums": sums, "others": others}


def table(columns):
    return {"starts": {name: column(cells) for name, cells in columns.items()}}


def csv_table(text):
    def cell_of(word):
        try:
            return float(word)
        except ValueError:
            return word

    header, *rows = csv.reader(io.StringIO(text))
    return table({name: [cell_of(row[at]) for row in rows] for at, name in enumerate(header)})


def json_table(text):
    rows = json.loads(text)
    return table({name: [row[name] for row in rows] for name in rows[0]})


def lines(text):
    """The lines that are not blank, less what is not promised. Long numbers are cut to nine digits."""
    kept = []
    for line in filter(str.strip, text.splitlines()):
        for pattern, replacement in UNPROMISED:
            line = re.sub(pattern, replacement, line)
        line = re.sub(r"\d+\.\d{10,}", lambda number: f"{float(number[0]):.9g}", line)
        words = " ".join(line.split())
        kept.append({"row": words} if re.search(r"\S  +\S", line) else words)
    return kept


def notes(text):
    return {"includes": lines(text)}


def signature(function):
    positional, keywords = [], {}
    for argument in inspect.signature(function).parameters.values():
        default = "required" if argument.default is argument.empty else repr(argument.default)
        if argument.kind in (argument.VAR_KEYWORD, argument.VAR_POSITIONAL):
            keywords["**" if argument.kind is argument.VAR_KEYWORD else "*"] = "any"
        elif argument.kind is argument.KEYWORD_ONLY:
            keywords[argument.name] = default
        else:
            positional.append([argument.name, default])
    return {"arguments": {"positional": positional, "keywords": keywords}}


def _accepts_old_calls(old, new):
    count = len(old["positional"])
    named = dict(new["positional"][count:]) | new["keywords"]
    return (
        len(new["positional"]) >= count
        and all(
            was in (now, [now[0], "required"])  # No old call left out an argument that was required.
            for was, now in zip(old["positional"], new["positional"], strict=False)
        )
        and old["keywords"].items() <= named.items()
        and all(default != "required" for name, default in named.items() if name not in old["keywords"])
    )


def differences(old, new, where=""):
    """Yields a line for each way in which `new` breaks the promise that `old` records."""
    match old, new:
        case {"starts": before}, {"starts": after}:
            if list(after)[: len(before)] != list(before):
                yield f"{where}: {list(after)} does not start with {list(before)}"
            else:
                yield from differences(before, {name: after[name] for name in before}, where)
        case {"includes": before}, {"includes": after}:
            rest = iter(after)
            for item in before:
                if not any(not any(differences(item, other)) for other in rest):
                    yield f"{where}: {item!r} is missing from {after!r}"
                    break
        case {"row": before}, {"row": after}:
            if not f"{after} ".startswith(f"{before} "):
                yield f"{where}: {after!r} does not start with {before!r}"
        case {"arguments": before}, {"arguments": after}:
            if not _accepts_old_calls(before, after):
                yield f"{where}: {before} became {after}"
        case dict(), dict() if old.keys() == new.keys():
            for name in old:
                yield from differences(old[name], new[name], f"{where}/{name}")
        case list(), list() if len(old) == len(new):
            for at, (before, after) in enumerate(zip(old, new, strict=True)):
                yield from differences(before, after, f"{where}[{at}]")
        case _ if {type(old), type(new)} <= {int, float}:
            if not math.isclose(old, new, rel_tol=TOLERANCE, abs_tol=TOLERANCE):
                yield f"{where}: {old!r} became {new!r}"
        case _ if type(old) is not type(new) or old != new:
            yield f"{where}: {old!r} became {new!r}"

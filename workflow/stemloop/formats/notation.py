"""Sequences as papers and order sheets write them: with 5' and 3' marks, labels, and modified bases."""

import re

from stemloop.formats.alphabet import GAPS
from stemloop.runtime.errors import InputError

_PLAIN = b"ACGUTNacgutn" + GAPS.encode()
_PRIME = "['`\N{PRIME}\N{RIGHT SINGLE QUOTATION MARK}\N{LEFT SINGLE QUOTATION MARK}\N{ACUTE ACCENT}\u02b9\u02bc]"
_DASH = "[-\u2010-\u2015\N{MINUS SIGN}]"
_INVISIBLE = re.compile("[\u200b-\u200d\u2060\N{SOFT HYPHEN}]")
START_MARK = re.compile(rf"^([53]){_PRIME}{_DASH}*")
END_MARK = re.compile(rf"(?:{_DASH}{{1,3}})?([53]){_PRIME}$")

# Phosphates, dyes, quenchers and linkers, which are no bases though some are spelt with the letters of bases.
_LABEL = (
    r"(?i:Phos(?:phate)?|P{1,3}|OH|HO|NH2|Bio(?:tin)?(?:sg|TEG)?|(?:6-?)?FAM|(?:6-?)?TAM(?:RA|Sp)|HEX|TET|ROX|VIC|MGB"
    r"|Cy\d(?:\.?5)?(?:Sp)?|BHQ[-_]?\d|IA[Bb][kR][FQ]{1,2}(?:Sp)?|AmM(?:C\d+|O)|ThioMC\d-D|Dabcyl|Dig_?N?|rApp|AltR\d)"
)
_START_LABEL = re.compile(rf"{_LABEL}{_DASH}|p{{1,3}}(?=[ACGUTrm])")
_END_LABEL = re.compile(rf"{_DASH}{_LABEL}$")
# IDT's codes stand between slashes and begin with 5, i or 3 for their place.
_CODED_LABEL = re.compile(rf"/(?:[53]{_LABEL}|AltR\d)/")
_CODED_BASE = re.compile(r"/[5i3](?:2F|2MOEr|2OMe|Me-d|deoxy|N6Me-r)([ACGUTI])/")
_CODE = re.compile(r"/[5i3][^/]{1,30}/")
# r is RNA, d DNA, m 2'-O-methyl, f 2'-fluoro and + LNA. An asterisk is a phosphorothioate bond.
_SUGAR = re.compile(r"[rmdf](?=[ACGUTNI])")
_TWO_SUGARS = re.compile(r"[rmdf][ACGUT][rmdf][ACGUT]")
_BACKBONE = re.compile(r"(?<=[A-Za-z])\*(?=[A-Za-z+])|\+(?=[ACGUT])")
_BRACKETED_BASE = re.compile(r"[\[(]((?:[rmdf+][ACGUT])+)[\])]")
_SUGARS_IN_ONE_CASE = re.compile(r"(?:[rm][acgut]){8,}(?:d?t){0,2}", re.IGNORECASE)
_OVERHANG = re.compile(r"([acgu]+)dtdt", re.IGNORECASE)  # an siRNA's, whatever its case
_UNAVAILABLE = re.compile(r"\s*(Sequence\s*unavailable|No\s*UTR\s*is\s*annotated\s*for\s*this\s*transcript)", re.I)


def is_unavailable(text: str) -> bool:
    """BioMart's words in place of a sequence."""
    return bool(_UNAVAILABLE.match(text))


def _without_sugars(text: str) -> str:
    """r, m and d are IUPAC codes too, so they go only where their case sets every one apart from the base after it."""
    bare = _SUGAR.sub("", text)
    is_set_apart = bare.isupper() or (_TWO_SUGARS.search(text) and not re.search("[rmdf]", bare))
    return bare if is_set_apart else text


def _without_chemistry(text: str) -> str:
    text = _CODED_BASE.sub(r"\1", _CODED_LABEL.sub("", text))
    if code := _CODE.search(text):
        raise InputError(f"the modification {code[0]} is not known; write the base that it stands for, or remove it")
    return _without_sugars(_BACKBONE.sub("", _BRACKETED_BASE.sub(r"\1", text)))


def read_notation(text: str) -> tuple[str, str, bool]:
    """The letters from 5' to 3', a remark on what was dropped, and whether they were written from 3' to 5'."""
    if not text.encode().translate(None, _PLAIN):
        return text, "", False
    if text.isalpha() and (text.isupper() or text.islower()):
        if _SUGARS_IN_ONE_CASE.fullmatch(text):
            raise InputError(
                "every second letter is R or M, which could be IUPAC codes or an order sheet's marks; "
                "write the marks in lower case and the bases in upper case, as in rGrGrU"
            )
        overhang = _OVERHANG.fullmatch(text)
        return overhang[1] + "TT" if overhang else text, "", False
    text = _INVISIBLE.sub("", text)
    start, end = START_MARK.match(text), END_MARK.search(text, max(len(text) - 5, 0))
    if start and end and start[1] == end[1]:
        raise InputError(f"both of its ends are marked {start[1]}'")
    letters = written = text[start.end() if start else 0 : end.start() if end else None]
    if start and (label := _START_LABEL.match(letters)):
        letters = letters[label.end() :]
    if end:
        letters = _END_LABEL.sub("", letters)
    letters = _without_chemistry(letters)
    is_modified = letters != written and letters != re.sub("[rd]", "", written)
    is_reversed = bool((start and start[1] == "3") or (end and end[1] == "5"))
    remark = "have chemical modifications, and are read as plain bases" if is_modified else ""
    return letters[::-1] if is_reversed else letters, remark, is_reversed

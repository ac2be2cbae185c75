"""The comparison allows additions, and nothing else."""

import pytest
from matching import column, csv_table, differences, lines, notes, signature

LONG = [float(row % 17 - 5) for row in range(1500)]


def changed(row, cell):
    return column([*LONG[:row], cell, *LONG[row + 1 :]])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (csv_table("a,b\n1,2\n"), csv_table("a,b,c\n1.0000000001,2,3\n")),
        (notes("one\ntwo"), notes("one\nnew\ntwo")),
        (lines("a  b\n1  2"), lines("a    b  c\n1    2  3")),
        (notes("Swept 9 in 0.1 s on cpu (AVX2)."), notes("Swept 9 in 3.0 s on gpu.")),
        (signature(lambda a, *, b=1: 0), signature(lambda a, c=2, *, d=3, b=1: 0)),
        (signature(lambda a: 0), signature(lambda a=None: 0)),
        (column(LONG), column([cell * (1 + 1e-11) for cell in LONG])),
    ],
)
def test_additions_are_allowed(old, new):
    assert not list(differences(old, new))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (csv_table("a,b\n1,2\n"), csv_table("a,c,b\n1,3,2\n")),
        (csv_table("a,b\n1,2\n"), csv_table("a\n1\n")),
        (csv_table("a,b\n1,2\n"), csv_table("a,b\n1,2\n1,2\n")),
        (csv_table("a,b\n1,2\n"), csv_table("a,b\n1.00000001,2\n")),
        (csv_table("a,b\n1,0\n"), csv_table("a,b\n1,\n")),
        (notes("one\ntwo"), notes("two")),
        (lines("one"), lines("one\ntwo")),
        (lines("a  1"), lines("a  12")),
        (notes("Swept 9 in 0.1 s on cpu."), notes("Swept 8 in 0.1 s on cpu.")),
        (signature(lambda a, b=1: 0), signature(lambda a, c=2, b=1: 0)),
        (signature(lambda a, *, b=1: 0), signature(lambda a, *, b=2: 0)),
        (signature(lambda a: 0), signature(lambda a, *, b: 0)),
        (signature(lambda a=1: 0), signature(lambda a: 0)),
        (signature(lambda a=1: 0), signature(lambda a=2: 0)),
        (signature(lambda a: 0), signature(lambda b=1: 0)),
        (signature(lambda a, b: 0), signature(lambda a: 0)),
        (column(LONG), changed(700, LONG[700] + 1e-4)),
        (column(LONG), changed(5, float("nan"))),
        (column(LONG), column([LONG[0], LONG[2], LONG[1], *LONG[3:]])),
        ({"status": 0}, {"status": 0, "stray.csv": []}),
        (True, 1),
        ({"status": 0}, None),
    ],
)
def test_other_changes_are_caught(old, new):
    assert list(differences(old, new))

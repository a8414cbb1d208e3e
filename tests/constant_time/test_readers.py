"""What is read from objdump and Valgrind."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.build.elf import Division, read_listing
from harness.measure.constant_time.poison import read_findings

DIVISIONS = {
    "div    %rcx": ("div", 64),
    "idiv   %r8d": ("idiv", 32),
    "div    %r10": ("div", 64),
    "div    %si": ("div", 16),
    "div    %sil": ("div", 8),
    "div    %dl": ("div", 8),
    "divl   0x4(%rsp)": ("divl", 32),
    "idivq\t%rsi": ("idivq", 64),
    "cs div %ebx": ("div", 32),
    "vdivpd %zmm1,%zmm2,%zmm3": ("vdivpd", 0),
    "fidivrl (%rax)": ("fidivrl", 0),
    "udiv\tw0, w1, w2": ("udiv", 0),
    "call   1030 <fmod@plt>": ("fmod", 0),
    "bl\t630 <__umodti3@plt>": ("__umodti3", 0),
}
OTHERS = ["call   1040 <poly_div>", "call   1050 <divide@plt>", "lea 0x2(%rip),%rax # 40 <div>"]


@given(st.lists(st.sampled_from([*DIVISIONS, *OTHERS]), max_size=30))
def test_every_division_is_found_with_its_width_and_nothing_else(instructions):
    lines = [f"    {address:x}:\t{text}" for address, text in enumerate(instructions, 0x1100)]
    listing = "\n".join(["", "0000000000001100 <div_by_q.part.0>:", *lines])
    assert list(read_listing(listing)) == [
        Division(address, "div_by_q.part.0", *DIVISIONS[text])
        for address, text in enumerate(instructions, 0x1100)
        if text in DIVISIONS
    ]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (
            [
                "Conditional jump or move depends on uninitialised value(s)",
                "   at 0x484A6F2: bcmp (in /usr/libexec/valgrind/vgpreload_memcheck-amd64.so)",
                "   by 0x4852190: decaps (toy.c:12)",
            ],
            ["a secret branch in bcmp, called by decaps"],
        ),
        (
            ["Use of uninitialised value of size 8", "   at 0x4852190: ??? (in /a/b.so)"],
            ["a secret index in code without symbols"],
        ),
        (["Invalid read of size 1", "   at 0x4852190: decaps (toy.c:12)"], []),
    ],
)
def test_valgrind_s_findings_are_named_by_kind_and_place(lines, expected):
    assert list(read_findings("".join(f"==12== {line}\n" for line in lines))) == expected

"""Compares today's library and header with the released ones."""

import re
import shutil
from functools import partial
from xml.etree import ElementTree

from builds import ROOT, Programs, build_debug_library
from rig import Check, Rig, expect, new_rig

# The header says that these gain members at the end.
GROWING_STRUCTS = ("timerd_timer", "timerd_event")


def describe(rig: Rig, programs: Programs) -> ElementTree.Element:
    # Types that no header in this folder defines are private.
    public = rig.folder / "public"
    public.mkdir(exist_ok=True)
    shutil.copy(programs.header, public)
    return ElementTree.fromstring(
        rig.run("abidw", "--headers-dir", public, "--drop-private-types", programs.library))


def definitions(abi: ElementTree.Element, struct: str) -> list[ElementTree.Element]:
    found = abi.findall(f".//class-decl[@name='{struct}'][data-member]")
    expect(bool(found), True, f"struct {struct} being described")
    return found


def member_names(struct: ElementTree.Element) -> list[str | None]:
    return [member.get("name") for member in struct.findall("data-member/var-decl")]


def compare_types(released: Programs, today: Programs) -> None:
    """Cuts new members off, because abidiff's rule for them would hide other changes too."""
    with new_rig() as rig:
        old, new = describe(rig, released), describe(rig, today)
        for name in GROWING_STRUCTS:
            original = definitions(old, name)[0]
            for struct in definitions(new, name):
                for member in struct.findall("data-member")[len(member_names(original)):]:
                    struct.remove(member)
                struct.set("size-in-bits", original.attrib["size-in-bits"])
                # To abidiff a new name is harmless, but a program would no longer compile.
                expect(member_names(struct), member_names(original), f"the start of {name}")
        for name, abi in (("old.xml", old), ("new.xml", new)):
            # libabigail knows its format by the first bytes, quotes included.
            text = ElementTree.tostring(abi, encoding="unicode").replace('"', "'")
            (rig.folder / name).write_text(text)
        rig.run("sh", "-c", "abidiff --no-added-syms old.xml new.xml >&2")


def compare_constants(released: Programs, today: Programs) -> None:
    """No function's type mentions most of them, so abidiff does not see them."""
    header = released.header.read_text()
    names = re.findall(r"^(?:#define| +) ?(TIMERD_\w+) \S", header, re.MULTILINE)
    prints = "".join(f'printf("{name} %lld\\n", (long long){name});' for name in names)
    program = f"#include <stdio.h>\n#include <timerd.h>\nint main(void) {{ {prints} }}"
    values = []
    with new_rig() as rig:
        for programs in (released, today):
            rig.run("cc", "-I", programs.header.parent, "-xc", "-", "-o", "values", stdin=program)
            values.append(dict(line.split() for line in rig.run("./values").splitlines()))
    expect(values[0], {"TIMERD_SECOND": "1000000000", "TIMERD_BUSY": "-7"})
    expect(values[1], values[0], "constants")


def compare_symbols_file(today: Programs) -> None:
    with new_rig() as rig:
        table = rig.run("nm", "--dynamic", "--defined-only", "--format=just-symbols", today.library)
    exported = {name.replace("@@", "@") for name in table.split() if "@@" in name}
    text = (ROOT / "debian/libtimerd1.symbols").read_text()
    listed = set(re.findall(r"^ (timerd_\S+)", text, re.MULTILINE))
    expect(exported ^ listed, set(), "what differs between the library and its symbols file")


def checks(released: Programs, today: Programs) -> dict[str, Check]:
    return {
        "abi: functions and types": partial(compare_types, released, build_debug_library()),
        "abi: constants": partial(compare_constants, released, today),
        "abi: debian/libtimerd1.symbols": partial(compare_symbols_file, today),
    }

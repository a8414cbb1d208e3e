"""The kem.h in this folder is the released one, unchanged."""

import re
import subprocess

from harness.build.toolchain import find_toolchains
from tests.released.cases import HERE
from tests.support.cli import records
from tests.support.environment import ROOT
from tests.support.toys import toy

CONSTANTS = ["KEM_CCA", "KEM_KEY_REUSE", "KEM_CALLER_RANDOM", "KEM_CONSTANT_TIME"]
MEMBERS = {
    "kem_rng": "fill",
    "kem_component": "name scratch_bytes prepare run",
    "kem_steered_coefficient": "index value shift",
    "kem_steering": "coefficients count",
    "kem_study": "noise_count symbol_count exchange steered",
    "kem_descriptor": "abi_version flags scheme backend cpu_features pk_bytes sk_bytes ct_bytes"
    " ss_bytes setup teardown keypair encaps decaps components component_count study",
}


def test_every_member_keeps_its_place_and_size(tmp_path):
    facts = [*CONSTANTS, "sizeof(kem_component)", "sizeof(kem_steered_coefficient)"]  # in arrays
    for struct, members in MEMBERS.items():
        for member in members.split():
            facts += [f"offsetof({struct}, {member})", f"sizeof((({struct} *)0)->{member})"]
    prints = "".join(f'printf("{fact} %d\\n", (int){fact});' for fact in facts)
    source = tmp_path / "layout.c"
    source.write_text(f"#include <stdio.h>\n#include <kem.h>\nint main(void) {{ {prints} }}")
    [toolchain] = find_toolchains()

    def layout(include):
        program = tmp_path / "layout"
        subprocess.run([*toolchain.command, f"-I{include}", source, "-o", program], check=True)
        return subprocess.check_output(program, text=True).splitlines()

    assert layout(ROOT / "schemes/include") == layout(HERE)


def test_the_header_keeps_every_name():
    def names(folder):
        return set(re.findall(r"\b(?:kem|KEM)_\w+", (folder / "kem.h").read_text()))

    assert not names(HERE) - names(ROOT / "schemes/include")


def test_a_plugin_built_against_the_released_header_is_measured(tmp_path):
    (tmp_path / "kem.h").write_text((HERE / "kem.h").read_text() + "#define RELEASED 16\n")
    plugin = toy(
        tmp_path,
        "old",
        before="static void part(const void *c, void *s, kem_rng *r) { kem_random(r, s, 16); }"
        'static const kem_component parts[] = {{"part", RELEASED, NULL, part}};',
        keypair="kem_declassify(pk, 32);",
        descriptor=".components = parts, .component_count = 1",
    )
    found = records("run", "--external", plugin, "--quick", "--no-libraries", cwd=tmp_path)
    assert {(r["scheme"], r["backend"], r["pk_bytes"], r["status"]) for r in found} == {
        ("old", "toy", 32, "ok")
    }
    assert {r["operation"] for r in found} >= {"keypair", "encaps", "decaps", "part"}

"""PQClean trees, and directories as a vendor would send them."""

import hashlib
import os

import pytest

from harness.build.toolchain import find_toolchains
from harness.build.trees.plan import customary_toolchain
from harness.build.trees.pqclean import makefile_flags
from harness.catalog.trees.search import find_sources
from harness.catalog.vectors import Vector
from tests.external import toys
from tests.external.toys import kem
from tests.support.cli import harness, records
from tests.support.environment import lacking, program

BASELINE = "x86-64" if os.uname().machine == "x86_64" else "armv8-a"
PREFIX = "PQCLEAN_TOY16_CLEAN_"
META = "name: Toy\nclaimed-security: IND-CPA\nnistkat-sha256: {}\nimplementations:\n{}"
VARIANTS = """  - name: clean
  - name: exotic
    supported_platforms:
      - {architecture: x86_64, required_flags: [no_such_feature]}
      - {architecture: arm_8, required_flags: [no_such_feature]}
"""
NIST_PACKAGE = {
    "rng.h": "int randombytes(unsigned char *, unsigned long long);\n",
    "rng.c": "int absent(void);\nint randombytes(void) { return absent(); }\n",
    "PQCgenKAT_kem.c": "#include <absent.h>\n",
    "speed.c": "int main(void) { return 0; }\n",
    "test.c": "int main(void) { return 0; }\n",
    "kem.h": '#ifndef KEM_H\n#define KEM_H\n#include "sizes.h"\n#endif\n',
    "sizes.h": "#define TOY_BYTES 16\n",
    "params.h": '#include "kem.h"\n',
    "kem.c": kem()["kem.c"].replace("randombytes.h", "rng.h"),
}


def statuses(rows, scheme, backend):
    return {r["check"]: r for r in rows if (r["scheme"], r["backend"]) == (scheme, backend)}


def hqc_digest():
    """Of the toy's first record, under HQC's generator."""
    seed = hashlib.shake_256(bytes(range(48)) + b"\1").digest(48)
    drawn = hashlib.shake_256(seed + b"\1").digest(32)
    key, ss = drawn[:16], drawn[16:]
    ct = bytes(a ^ b for a, b in zip(key, ss, strict=True)) + bytes(4)
    return hashlib.sha256(Vector(0, key, key, ct, ss, seed).as_rsp().encode()).hexdigest()


def by_name(rows):
    return {f"{r['scheme']}/{r['backend']}": r for r in rows}


@pytest.fixture(scope="module")
def vendors(tmp_path_factory):
    return toys.write(
        tmp_path_factory.mktemp("vendors"),
        {
            "Acme": kem() | NIST_PACKAGE,
            "selfish/ref": kem("#include <unistd.h>\n#define randombytes getentropy"),
            "hashing": kem("#include <openssl/rand.h>", "RAND_status();"),
            "idle": kem("#if 0\n#include <openssl/rand.h>\n#endif"),
        },
    )


@pytest.fixture(scope="module")
def timed(vendors, tmp_path_factory):
    results = tmp_path_factory.mktemp("results")
    rows = records("run", "--quick", "--external", vendors, "--results", results, status=None)
    return by_name(row for row in rows if row["operation"] == "exchange")


def test_a_nist_package_runs_with_our_generator_in_place_of_its_own(timed):
    row = timed["acme/vendor"]
    assert (row["status"], row["ct_bytes"], row["random_bytes"]) == ("ok", 20, 32)


def test_randomness_that_the_code_draws_itself_is_not_counted(timed):
    row = timed["selfish/vendor-ref"]
    assert (row["status"], row["random_bytes"]) == ("ok", None)


def test_code_in_a_shared_library_has_no_code_size(timed):
    row = timed["hashing/vendor"]
    if row["status"] == "skipped":
        lacking(row["reason"])
    assert (row["status"], row["code_bytes"]) == ("ok", None)
    assert timed["idle/vendor"]["code_bytes"] > 0


def test_the_users_own_target_replaces_native(vendors):
    [plain, chosen] = find_toolchains(flag_sets=["-O2", f"-O2 -march={BASELINE}"])
    [source] = find_sources(vendors / "idle")
    assert customary_toolchain(source, plain).cflags == "-O2 -march=native -fwrapv"
    assert customary_toolchain(source, chosen).cflags == f"-O2 -march={BASELINE} -fwrapv"


def test_cpp_is_built_and_linked(tmp_path):
    program("g++")
    files = kem('#include <new>\n#include "crypto_kem.h"', "int *volatile p = new int; delete p;")
    files["kem.cpp"] = files.pop("kem.c")
    rows = records("check", "--external", toys.write(tmp_path / "plus", files))
    assert statuses(rows, "plus", "vendor")["round-trip"]["status"] == "ok"


def test_pqclean_is_built_with_its_prefix_and_common_code_and_verified(vendors, tmp_path):
    record = harness("kat", "acme", "--count", 1, "--external", vendors / "Acme").stdout
    digest = hashlib.sha256(record[record.index("count") : -1].encode()).hexdigest()
    files = kem("void shared(void);", "shared();")
    files["api.h"] = files["api.h"].replace("CRYPTO_", f"{PREFIX}CRYPTO_")
    files["kem.c"] = files["kem.c"].replace("crypto_kem", f"{PREFIX}crypto_kem")
    files["Makefile"] = "CFLAGS=-O3 -Werror \\\n  -std=c99 -I../../../common $(EXTRAFLAGS)\n"
    hqc = {"META.yml": META.format(hqc_digest(), VARIANTS), "clean": files | {"shake_prng.c": ""}}
    toys.write(
        tmp_path,
        {
            "common": {
                "shared.c": "void shared(void) {}\n",
                "randombytes.c": "#error ours replaces this\n",
                "randombytes.h": "#define randombytes PQCLEAN_randombytes\n"
                "int randombytes(unsigned char *, unsigned long);\n",
                "unnamed/other.c": "#error only for a Makefile that names it\n",
            },
            "crypto_kem": {
                "toy": {"META.yml": META.format(digest, VARIANTS), "clean": files, "exotic": files},
                "wrong": {"META.yml": META.format("0" * 64, VARIANTS), "clean": files},
                "hqc-toy": hqc,
                "garbled": {"META.yml": "name: [", "clean": files},
            },
        },
    )
    rows = records("check", "--external", tmp_path, status=1)
    assert statuses(rows, "toy", "pqclean-clean")["known-answer"]["status"] == "ok"
    assert statuses(rows, "hqc-toy", "pqclean-clean")["known-answer"]["status"] == "ok"
    assert statuses(rows, "wrong", "pqclean-clean")["known-answer"]["status"] == "failed"
    assert "no_such_feature" in statuses(rows, "toy", "pqclean-exotic")["build"]["reason"]
    assert "META.yml: not YAML" in statuses(rows, "garbled", "pqclean-clean")["build"]["reason"]


def test_pqcleans_instruction_sets_come_from_its_makefile(tmp_path):
    makefile = "LIB=lib-ml.a\nCFLAGS = -mavx2 -O3 -Wmissing-prototypes \\\n -mbmi2 $(EXTRAFLAGS)\n"
    toys.write(tmp_path, {"META.yml": "", "avx2": kem() | {"Makefile": makefile}})
    [source] = find_sources(tmp_path)
    assert makefile_flags(source) == ["-mavx2", "-mbmi2"]

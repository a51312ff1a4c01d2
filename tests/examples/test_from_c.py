import struct
import subprocess
from pathlib import Path
from random import Random

from jazzlab.resources import EXAMPLES

FILES = ["poly1305/poly1305.jazz", "chacha20/chacha20.jazz", "aead/aead.jazz", "gimli/vector.jazz"]


def test_a_c_program_links_and_calls_them_all(example, spec, native, tmp_path):
    sources = [Path(__file__).with_name("caller.c")]
    for file in FILES:
        sources.append(tmp_path / f"{Path(file).stem}.s")
        sources[-1].write_text(example(file).assembly(engine=native))
    caller = tmp_path / "caller"
    subprocess.run(["cc", "-O2", "-Wall", "-Werror", "-I", EXAMPLES, *sources, "-o", caller], check=True)

    key, nonce, message = map(Random(0).randbytes, (32, 12, 1111))
    printed = subprocess.run([caller], input=key + nonce + message, capture_output=True, check=True).stdout
    assert [bytes.fromhex(line) for line in printed.decode().split()] == [
        spec("poly1305").poly1305(message, key),
        spec("chacha20").chacha20(message, key, nonce, 7),
        spec("aead").aead_seal(message, b"", key, nonce),
        message,
        struct.pack("<12I", *spec("gimli").gimli(struct.unpack_from("<12I", message))),
    ]

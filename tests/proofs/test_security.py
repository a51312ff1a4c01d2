"""Each security theorem, or a hop that it rests on, is refused once its game, reduction or bound is wrong.

test_proofs.py checks that they hold as they stand.
"""

import pytest
from proofs import test_proofs

# The file to change, the old text and the new, and then the theory and the lemma that must fail.
MUTATIONS = {
    "a pad of one byte": (
        "security/OneTimePad.ec",
        "pad <$ random_bytes (size msg);",
        "pad <$ dmap W8.dword (nseq (size msg));",
        "OneTimePad",
        "pad_is_noise",
    ),
    "secrecy of the length": (
        "security/OneTimePad.ec",
        "size first_msg = size second_msg =>",
        "size first_msg <= size second_msg =>",
        "OneTimePad",
        "perfect_secrecy",
    ),
    "2^130 - 3 for the prime": (
        "security/Prime.ec",
        "prime 1361129467683753853853498429727072845819",
        "prime 1361129467683753853853498429727072845821",
        "Prime",
        "prime_130_bits",
    ),
    "no 1 after a block": (
        "poly1305/Poly1305Spec.ec",
        "(drop (16 * i) msg) ++ [W8.one])",
        "(drop (16 * i) msg))",
        "Poly1305Hash",
        "blocks_range",
    ),
    "half the forgery bound": (
        "security/Forgery.ec",
        "(8 * ((limit + 15) %/ 16))",
        "(4 * ((limit + 15) %/ 16))",
        "Forgery",
        "forgery_bound",
    ),
    "the reduction repeats a block": (
        "security/ChaCha20Cpa.ec",
        "F.block(counter + W32.of_int (size blocks), nonce)",
        "F.block(counter, nonce)",
        "ChaCha20Cpa",
        "use_the_oracle",
    ),
    "nonces may repeat": (
        "security/ChaCha20Cpa.ec",
        "used <- nonce :: used;",
        "used <- [];",
        "ChaCha20Cpa",
        "nonces_never_repeat",
    ),
    "the cipher's bound needs no assumption": (
        "security/ChaCha20Cpa.ec",
        "- Pr[Prf(RandomBlocks, Reduction(Cpa(A)))",
        "- Pr[Prf(KeyedBlocks, Reduction(Cpa(A)))",
        "ChaCha20Cpa",
        "chacha20_ind_cpa",
    ),
    "the AEAD's reduction takes its key from the wrong block": (
        "security/AeadSecure.ec",
        "O.encrypt(W32.zero, nonce,",
        "O.encrypt(W32.one, nonce,",
        "AeadSecure",
        "cut_is_right",
    ),
    "the AEAD's bound forgets the padding": (
        "security/AeadSecure.ec",
        "+ epsilon (Sealer.limit{m} + 46).",
        "+ epsilon Sealer.limit{m}.",
        "AeadSecure",
        "aead_bound",
    ),
    "the forger may read the key from memory": (
        "security/Poly1305Secure.ec",
        "Forger {-Glob}",
        "Forger",
        "Poly1305Secure",
        "poly1305_code_forgery_bound",
    ),
    "the adversary may read the key from memory": (
        "security/ChaCha20Secure.ec",
        "{-Glob, ",
        "{",
        "ChaCha20Secure",
        "chacha20_code_ind_cpa",
    ),
    "the attacker may read the key from memory": (
        "security/AeadCodeSecure.ec",
        "{-Glob, ",
        "{",
        "AeadCodeSecure",
        "aead_code_bound",
    ),
}


@test_proofs.needs_tools
@pytest.mark.parametrize("mutation", MUTATIONS.values(), ids=MUTATIONS)
def test_a_wrong_claim_is_refused(mutation, tmp_path):
    test_proofs.test_broken_code_breaks_its_lemma(*mutation, tmp_path)

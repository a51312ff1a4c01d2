/* libjade's AVX2 and MULX code, with the signatures of the examples. It has no AEAD. */
#include <stdint.h>

typedef const uint8_t *bytes;

int jade_onetimeauth_poly1305_amd64_avx2(uint8_t *out, bytes in, uint64_t length, bytes key);
int jade_stream_chacha_chacha20_ietf_amd64_avx2_xor(uint8_t *out, bytes in, uint64_t length, bytes nonce, bytes key);
int jade_scalarmult_curve25519_amd64_mulx(uint8_t *out, bytes scalar, bytes point);

void poly1305(uint8_t *out, bytes in, uint64_t length, bytes key) {
  jade_onetimeauth_poly1305_amd64_avx2(out, in, length, key);
}

/* Its counter always starts at 0, so the benchmark passes no other. */
void chacha20_xor(uint8_t *out, bytes in, uint64_t length, bytes key, bytes nonce) {
  jade_stream_chacha_chacha20_ietf_amd64_avx2_xor(out, in, length, nonce, key);
}

void x25519(uint8_t *out, bytes scalar, bytes point) { jade_scalarmult_curve25519_amd64_mulx(out, scalar, point); }

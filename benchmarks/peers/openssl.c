/* OpenSSL without EVP: the inner entry points, which only its static library lets a program call. */
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef const uint8_t *bytes;
typedef struct { uint64_t room[64]; } Mac; /* Twice Poly1305_ctx_size(), or more. */

extern unsigned OPENSSL_ia32cap_P[];
void OPENSSL_cpuid_setup(void);
void ChaCha20_ctr32(uint8_t *out, bytes in, size_t length, bytes key, const uint32_t counter_and_nonce[4]);
void Poly1305_Init(Mac *, bytes key);
void Poly1305_Update(Mac *, bytes in, size_t length);
void Poly1305_Final(Mac *, uint8_t *out);
int ossl_x25519(uint8_t *out, bytes scalar, bytes point);

__attribute__((constructor)) static void hide_avx512(void) {
  OPENSSL_cpuid_setup();
  OPENSSL_ia32cap_P[2] &= ~0xc0230000; /* F, DQ, IFMA, BW and VL */
}

void poly1305(uint8_t *out, bytes in, uint64_t length, bytes key) {
  Mac mac;
  Poly1305_Init(&mac, key);
  Poly1305_Update(&mac, in, length);
  Poly1305_Final(&mac, out);
}

void chacha20_xor(uint8_t *out, bytes in, uint64_t length, bytes key, bytes nonce, uint32_t counter) {
  uint32_t counter_and_nonce[4] = {counter};
  memcpy(counter_and_nonce + 1, nonce, 12);
  ChaCha20_ctr32(out, in, length, key, counter_and_nonce);
}

static const uint8_t zeros[64];

static void absorb_padded(Mac *mac, bytes in, uint64_t length) {
  Poly1305_Update(mac, in, length);
  if (length % 16) Poly1305_Update(mac, zeros, 16 - length % 16);
}

/* OpenSSL has no inner entry point for the AEAD, so this is RFC 8439's construction from the two above. */
void aead_seal(uint8_t *out, bytes in, uint64_t length, bytes ad, uint64_t ad_length, bytes key_nonce) {
  Mac mac;
  uint8_t one_time_key[64];
  uint64_t lengths[2] = {ad_length, length};
  chacha20_xor(one_time_key, zeros, sizeof zeros, key_nonce, key_nonce + 32, 0);
  chacha20_xor(out, in, length, key_nonce, key_nonce + 32, 1);
  Poly1305_Init(&mac, one_time_key);
  absorb_padded(&mac, ad, ad_length);
  absorb_padded(&mac, out, length);
  Poly1305_Update(&mac, (bytes)lengths, sizeof lengths);
  Poly1305_Final(&mac, out + length);
}

void x25519(uint8_t *out, bytes scalar, bytes point) { ossl_x25519(out, scalar, point); }

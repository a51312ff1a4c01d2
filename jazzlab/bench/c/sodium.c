#include "peer.h"

static int (*sodium_init)(void);
static const char *(*sodium_version_string)(void);
static int (*crypto_onetimeauth_poly1305)(uint8_t *, bytes, uint64_t, bytes);
static int (*crypto_stream_chacha20_ietf_xor_ic)(uint8_t *, bytes, uint64_t, bytes, uint32_t, bytes);
static int (*crypto_aead_chacha20poly1305_ietf_encrypt)(uint8_t *, uint64_t *, bytes, uint64_t, bytes, uint64_t,
                                                        bytes, bytes, bytes);

__attribute__((constructor)) static void set_up(void) {
  void *library = open_first((const char *[]){"libsodium.so.26", "libsodium.so.23", "libsodium.so", NULL});
  /* Until sodium_init has run, the library uses its portable code. */
  if (library && FIND(sodium_init) && FIND(sodium_version_string) && FIND(crypto_onetimeauth_poly1305) &&
      FIND(crypto_stream_chacha20_ietf_xor_ic) && FIND(crypto_aead_chacha20poly1305_ietf_encrypt) &&
      sodium_init() >= 0)
    snprintf(version, sizeof version, "libsodium %s", sodium_version_string());
}

void poly1305(uint8_t *out, bytes in, uint64_t length, bytes key) {
  crypto_onetimeauth_poly1305(out, in, length, key);
}

void chacha20(uint8_t *out, bytes in, uint64_t length, bytes key, bytes nonce, uint32_t counter) {
  crypto_stream_chacha20_ietf_xor_ic(out, in, length, nonce, counter, key);
}

void aead_seal(uint8_t *out, bytes in, uint64_t length, bytes ad, uint64_t ad_length, bytes key_nonce) {
  crypto_aead_chacha20poly1305_ietf_encrypt(out, NULL, in, length, ad, ad_length, NULL, key_nonce + 32, key_nonce);
}

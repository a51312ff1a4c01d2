#include "peer.h"

static int (*sodium_init)(void);
static const char *(*sodium_version_string)(void);
static int (*crypto_onetimeauth_poly1305)(uint8_t *, bytes, uint64_t, bytes);
static int (*crypto_stream_chacha20_ietf_xor_ic)(uint8_t *, bytes, uint64_t, bytes, uint32_t, bytes);

__attribute__((constructor)) static void set_up(void) {
  void *library = open_first((const char *[]){"libsodium.so.26", "libsodium.so.23", "libsodium.so", NULL});
  /* Until sodium_init has run, the library uses its portable code. */
  if (library && FIND(sodium_init) && FIND(sodium_version_string) && FIND(crypto_onetimeauth_poly1305) &&
      FIND(crypto_stream_chacha20_ietf_xor_ic) && sodium_init() >= 0)
    snprintf(version, sizeof version, "libsodium %s", sodium_version_string());
}

void poly1305(uint8_t *out, bytes in, uint64_t length, bytes key) {
  crypto_onetimeauth_poly1305(out, in, length, key);
}

void chacha20(uint8_t *out, bytes in, uint64_t length, bytes key, bytes nonce, uint32_t counter) {
  crypto_stream_chacha20_ietf_xor_ic(out, in, length, nonce, counter, key);
}

#include "peer.h"

static int (*sodium_init)(void);
static const char *(*sodium_version_string)(void);
static int (*crypto_scalarmult_curve25519)(uint8_t *, bytes, bytes);

__attribute__((constructor)) static void set_up(void) {
  void *library = open_first((const char *[]){"libsodium.so.26", "libsodium.so.23", "libsodium.so", NULL});
  if (library && FIND(sodium_init) && FIND(sodium_version_string) && FIND(crypto_scalarmult_curve25519) &&
      sodium_init() >= 0)
    snprintf(version, sizeof version, "libsodium %s", sodium_version_string());
}

void x25519(uint8_t *out, bytes scalar, bytes point) {
  if (crypto_scalarmult_curve25519(out, scalar, point)) memset(out, 0, 32); /* It refuses a result of zero. */
}

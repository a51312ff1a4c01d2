/* OpenSSL's X25519. Importing a private key also computes its public key, which would double the cost,
   so the keys are imported only when they change, and a timed call is one EVP_PKEY_derive. */
#include "peer.h"

static const char *(*OpenSSL_version)(int);
static void *(*EVP_PKEY_new_raw_private_key)(int, void *, bytes, size_t);
static void *(*EVP_PKEY_new_raw_public_key)(int, void *, bytes, size_t);
static void (*EVP_PKEY_free)(void *);
static void *(*EVP_PKEY_CTX_new)(void *, void *);
static void (*EVP_PKEY_CTX_free)(void *);
static int (*EVP_PKEY_derive_init)(void *);
static int (*EVP_PKEY_derive_set_peer)(void *, void *);
static int (*EVP_PKEY_derive)(void *, uint8_t *, size_t *);

static void *context;
static uint8_t imported_scalar[32], imported_point[32];

__attribute__((constructor)) static void set_up(void) {
  enum { VERSION_NUMBER_ONLY = 6 };
  void *library = open_first((const char *[]){"libcrypto.so.3", "libcrypto.so.4", "libcrypto.so", NULL});
  if (library && FIND(OpenSSL_version) && FIND(EVP_PKEY_new_raw_private_key) &&
      FIND(EVP_PKEY_new_raw_public_key) && FIND(EVP_PKEY_free) && FIND(EVP_PKEY_CTX_new) &&
      FIND(EVP_PKEY_CTX_free) && FIND(EVP_PKEY_derive_init) && FIND(EVP_PKEY_derive_set_peer) &&
      FIND(EVP_PKEY_derive))
    snprintf(version, sizeof version, "OpenSSL %s", OpenSSL_version(VERSION_NUMBER_ONLY));
}

static void import_keys(bytes scalar, bytes point) {
  enum { NID_X25519 = 1034 };
  void *own = EVP_PKEY_new_raw_private_key(NID_X25519, NULL, scalar, 32);
  void *other = EVP_PKEY_new_raw_public_key(NID_X25519, NULL, point, 32);
  EVP_PKEY_CTX_free(context);
  context = EVP_PKEY_CTX_new(own, NULL);
  EVP_PKEY_derive_init(context);
  EVP_PKEY_derive_set_peer(context, other);
  EVP_PKEY_free(own);
  EVP_PKEY_free(other);
  memcpy(imported_scalar, scalar, 32);
  memcpy(imported_point, point, 32);
}

void x25519(uint8_t *out, bytes scalar, bytes point) {
  size_t length = 32;
  if (!context || memcmp(scalar, imported_scalar, 32) || memcmp(point, imported_point, 32))
    import_keys(scalar, point);
  if (EVP_PKEY_derive(context, out, &length) != 1) memset(out, 0, 32); /* It refuses a result of zero. */
}

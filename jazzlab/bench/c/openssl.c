/* OpenSSL 3 through its public interface. The contexts are made once; a call only sets the key. */
#include "peer.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char *(*OpenSSL_version)(int);
static void *(*EVP_MAC_fetch)(void *, const char *, const char *);
static void *(*EVP_MAC_CTX_new)(void *);
static int (*EVP_MAC_init)(void *, bytes, size_t, void *);
static int (*EVP_MAC_update)(void *, bytes, size_t);
static int (*EVP_MAC_final)(void *, uint8_t *, size_t *, size_t);
static void *(*EVP_CIPHER_fetch)(void *, const char *, const char *);
static void *(*EVP_CIPHER_CTX_new)(void);
static int (*EVP_EncryptInit_ex2)(void *, void *, bytes, bytes, void *);
static int (*EVP_EncryptUpdate)(void *, uint8_t *, int *, bytes, int);
static int (*EVP_EncryptFinal_ex)(void *, uint8_t *, int *);
static int (*EVP_CIPHER_CTX_ctrl)(void *, int, int, void *);
static int (*EVP_CipherInit_ex2)(void *, void *, bytes, bytes, int, void *);
static int (*EVP_CipherUpdate)(void *, uint8_t *, int *, bytes, int);
static int (*EVP_CIPHER_CTX_set_padding)(void *, int);
static void *(*EVP_MD_fetch)(void *, const char *, const char *);
static void *(*EVP_MD_CTX_new)(void);
static int (*EVP_DigestInit_ex2)(void *, void *, void *);
static int (*EVP_DigestUpdate)(void *, bytes, size_t);
static int (*EVP_DigestFinal_ex)(void *, uint8_t *, unsigned *);

static void *mac, *cipher, *aead, *aes, *digest;

static void *new_cipher(const char *name) {
  void *algorithm = EVP_CIPHER_fetch(NULL, name, NULL), *context = EVP_CIPHER_CTX_new();
  return algorithm && context && EVP_EncryptInit_ex2(context, algorithm, NULL, NULL, NULL) ? context : NULL;
}

#ifdef FEATURE_MASK
/* OpenSSL reads the CPU's features once, as it is loaded. A second copy of its file, loaded with some
   features masked out, lets both configurations take turns in one process. */
static void *held_back(void *library) {
  Dl_info place;
  char path[32];
  if (!library || !FIND(OpenSSL_version) || !dladdr(*(void **)&OpenSSL_version, &place)) return NULL;
  int original = open(place.dli_fname, O_RDONLY), copy = syscall(SYS_memfd_create, "libcrypto", 0);
  while (sendfile(copy, original, NULL, 1 << 30) > 0) continue;
  close(original);
  snprintf(path, sizeof path, "/proc/self/fd/%d", copy);
  setenv("OPENSSL_ia32cap", FEATURE_MASK, 1);
  return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}
#endif

__attribute__((constructor)) static void set_up(void) {
  enum { VERSION_NUMBER_ONLY = 6 };
  unsetenv("OPENSSL_ia32cap");
  void *library = open_first((const char *[]){"libcrypto.so.3", "libcrypto.so.4", "libcrypto.so", NULL});
#ifdef FEATURE_MASK
  library = held_back(library);
#endif
  if (!(library && FIND(OpenSSL_version) && FIND(EVP_MAC_fetch) && FIND(EVP_MAC_CTX_new) && FIND(EVP_MAC_init) &&
        FIND(EVP_MAC_update) && FIND(EVP_MAC_final) && FIND(EVP_CIPHER_fetch) && FIND(EVP_CIPHER_CTX_new) &&
        FIND(EVP_EncryptInit_ex2) && FIND(EVP_EncryptUpdate) && FIND(EVP_EncryptFinal_ex) &&
        FIND(EVP_CIPHER_CTX_ctrl) && FIND(EVP_CipherInit_ex2) && FIND(EVP_CipherUpdate) &&
        FIND(EVP_CIPHER_CTX_set_padding) && FIND(EVP_MD_fetch) && FIND(EVP_MD_CTX_new) &&
        FIND(EVP_DigestInit_ex2) && FIND(EVP_DigestUpdate) && FIND(EVP_DigestFinal_ex)))
    return;
  void *poly1305 = EVP_MAC_fetch(NULL, "POLY1305", NULL);
  if (poly1305 && (mac = EVP_MAC_CTX_new(poly1305)) && (cipher = new_cipher("ChaCha20")) &&
      (aead = new_cipher("ChaCha20-Poly1305")) && (aes = new_cipher("AES-128-CBC")) &&
      EVP_CIPHER_CTX_set_padding(aes, 0) && (digest = EVP_MD_CTX_new()) &&
      EVP_DigestInit_ex2(digest, EVP_MD_fetch(NULL, "SHA256", NULL), NULL))
    snprintf(version, sizeof version, "OpenSSL %s", OpenSSL_version(VERSION_NUMBER_ONLY));
}

void poly1305(uint8_t *out, bytes in, uint64_t length, bytes key) {
  size_t written;
  EVP_MAC_init(mac, key, 32, NULL);
  EVP_MAC_update(mac, in, length);
  EVP_MAC_final(mac, out, &written, 16);
}

void chacha20(uint8_t *out, bytes in, uint64_t length, bytes key, bytes nonce, uint32_t counter) {
  int written;
  uint8_t counter_and_nonce[16];
  memcpy(counter_and_nonce, &counter, 4);
  memcpy(counter_and_nonce + 4, nonce, 12);
  EVP_EncryptInit_ex2(cipher, NULL, key, counter_and_nonce, NULL);
  EVP_EncryptUpdate(cipher, out, &written, in, length);
}

void aead_seal(uint8_t *out, bytes in, uint64_t length, bytes ad, uint64_t ad_length, bytes key_nonce) {
  enum { GET_TAG = 0x10 };
  int written;
  EVP_EncryptInit_ex2(aead, NULL, key_nonce, key_nonce + 32, NULL);
  EVP_EncryptUpdate(aead, NULL, &written, ad, ad_length);
  EVP_EncryptUpdate(aead, out, &written, in, length);
  EVP_EncryptFinal_ex(aead, out + length, &written);
  EVP_CIPHER_CTX_ctrl(aead, GET_TAG, 16, out + length);
}

void sha256(uint8_t *out, bytes in, uint64_t length) {
  EVP_DigestInit_ex2(digest, NULL, NULL);
  EVP_DigestUpdate(digest, in, length);
  EVP_DigestFinal_ex(digest, out, NULL);
}

static void cbc(uint8_t *out, bytes in, uint64_t length, bytes key, bytes iv, int encrypt) {
  int written;
  EVP_CipherInit_ex2(aes, NULL, key, iv, encrypt, NULL);
  EVP_CipherUpdate(aes, out, &written, in, length);
}

void aes128_cbc_encrypt(uint8_t *out, bytes in, uint64_t length, bytes key, bytes iv) {
  cbc(out, in, length, key, iv, 1);
}

void aes128_cbc_decrypt(uint8_t *out, bytes in, uint64_t length, bytes key, bytes iv) {
  cbc(out, in, length, key, iv, 0);
}

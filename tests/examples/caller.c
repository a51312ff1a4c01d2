/* Reads a key, a nonce and a message, and prints what each function of examples.h makes of them. */
#include <stdio.h>
#include <string.h>

#include "examples.h"

static void print(const void *data, size_t size) {
    for (size_t i = 0; i < size; i++) printf("%02x", ((const uint8_t *)data)[i]);
    puts("");
}

int main(void) {
    static uint8_t key_nonce[44], message[2000], out[2016];
    uint32_t state[12];
    if (fread(key_nonce, sizeof key_nonce, 1, stdin) != 1) return 1;
    size_t length = fread(message, 1, sizeof message, stdin);

    poly1305(out, message, length, key_nonce);
    print(out, 16);
    if (poly1305_verify(out, message, length, key_nonce) != 1) return 2;

    chacha20_xor(out, message, length, key_nonce, key_nonce + 32, 7);
    print(out, length);

    aead_seal(out, message, length, NULL, 0, key_nonce);
    print(out, length + 16);
    if (aead_open(out, out, length + 16, NULL, 0, key_nonce) != 1) return 3;
    print(out, length);

    memcpy(state, message, sizeof state);
    gimli_vector(state);
    print(state, sizeof state);
    return 0;
}

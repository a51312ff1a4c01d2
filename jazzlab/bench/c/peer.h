/* A library as a peer. It is found when the peer is loaded, so that neither its headers nor its
   development package are needed. Each function has the signature of the Jasmin example that it races. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef const uint8_t *bytes;

static char version[64];

/* Writes the library's name and version, or nothing if it is not installed. */
void peer_version(char out[64]) { memcpy(out, version, sizeof version); }

static void *open_first(const char *const *names) {
  void *library = NULL;
  while (*names && !(library = dlopen(*names, RTLD_NOW | RTLD_LOCAL))) names++;
  return library;
}

#define FIND(name) (*(void **)&name = dlsym(library, #name))

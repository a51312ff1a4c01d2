/* Single-steps one call with the trap flag. Unlike JazzLab's tracer, it needs no assembly text. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdint.h>
#include <ucontext.h>
#include <x86intrin.h>

enum { TRAP_FLAG = 0x100 };
typedef void Function(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);

static uint64_t *offsets, room, count, base;

static void note(int signal, siginfo_t *info, void *context) {
  if (count < room) offsets[count] = ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP] - base;
  count++;
}

/* Logs the offset, from the start of the function's library, of each instruction. Returns how many ran. */
uint64_t step_through(Function *function, const uint64_t words[6], uint64_t *log, uint64_t log_size) {
  Dl_info library;
  struct sigaction stepping = {.sa_sigaction = note, .sa_flags = SA_SIGINFO}, before;
  dladdr(function, &library);
  offsets = log, room = log_size, count = 0, base = (uint64_t)library.dli_fbase;
  sigaction(SIGTRAP, &stepping, &before);
  __writeeflags(__readeflags() | TRAP_FLAG);
  function(words[0], words[1], words[2], words[3], words[4], words[5]);
  __writeeflags(__readeflags() & ~TRAP_FLAG);
  sigaction(SIGTRAP, &before, NULL);
  return count;
}

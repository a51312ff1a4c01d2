/* The process in which user code runs.

   It reads a script of steps, carries them out, and writes one reply with all their answers. It decides
   nothing: Python lays out the memory and interprets the faults. After a fault it reports and exits. */
#define _GNU_SOURCE
#include "worker.h"

#include <dlfcn.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

enum step { LOAD, SYMBOL, RESERVE, PROTECT, WRITE, FILL, READ, CALL, TIME, COUNT_CYCLES, NOTHING, ADDITIONS, SAMPLE };

static int requests, replies;
static uint8_t *script, *cursor, *answers;
static struct {
  uint64_t size, signal, code, address, instruction, writing;
} reply;

static void send(const void *data, uint64_t size) {
  for (ssize_t done; size; size -= done, data = (const char *)data + done)
    if ((done = write(replies, data, size)) <= 0) _exit(0);
}

static void receive(void *data, uint64_t size) {
  for (ssize_t done; size; size -= done, data = (char *)data + done)
    if ((done = read(requests, data, size)) <= 0) _exit(0);
}

static void *take(uint64_t size) { return (cursor += size) - size; }

static uint64_t take_word(void) {
  uint64_t word;
  memcpy(&word, take(8), 8);
  return word;
}

static void answer(const void *data, uint64_t size) {
  memcpy(answers + reply.size, data, size);
  reply.size += size;
}

static void answer_word(uint64_t word) { answer(&word, 8); }

static void send_reply(void) {
  send(&reply, sizeof reply);
  send(answers, reply.size);
}

static void report_fault(int signal, siginfo_t *info, void *context) {
  greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
  reply.signal = signal;
  reply.code = info->si_code;
  reply.address = (uint64_t)info->si_addr;
  reply.instruction = registers[REG_RIP];
  reply.writing = registers[REG_ERR] >> 1 & 1;
  send_reply();
  _exit(0);
}

/* Ends an endless loop when the parent dies, however it dies. */
static void *watch_parent(void *unused) {
  struct pollfd hang_up = {.fd = requests};
  while (poll(&hang_up, 1, -1) <= 0) continue;
  _exit(0);
  return unused;
}

/* Loads a shared library from memory, so that no file outlives a crash. */
static void load(void) {
  uint64_t size = take_word();
  const void *image = take(size);
  char path[32], error[248] = "cannot hold the library in memory";
  int file = syscall(SYS_memfd_create, "jazzlab", 0); /* stays open: dlopen tells libraries apart by path */
  void *library = NULL;
  snprintf(path, sizeof path, "/proc/self/fd/%d", file);
  if (write(file, image, size) == (ssize_t)size && !(library = dlopen(path, RTLD_NOW | RTLD_LOCAL)))
    snprintf(error, sizeof error, "%s", dlerror());
  answer_word((uint64_t)library);
  answer(error, sizeof error);
}

static void carry_out(enum step step);

/* Repeats the rest of the script until it has been interrupted often enough. The addresses are the answer. */
static void sample(void) {
  uint64_t count = take_word(), nanoseconds = take_word(), answered = reply.size + 8 * count;
  uint8_t *rest = cursor;
  start_sampling(answers + reply.size, count, nanoseconds);
  do
    for (cursor = rest, reply.size = answered; cursor < answers;) carry_out(take_word());
  while (still_sampling());
}

static void carry_out(enum step step) {
  if (step == LOAD) return load();
  if (step == SAMPLE) return sample();
  if (step == ADDITIONS) return answer_word((uint64_t)additions);
  if (step == COUNT_CYCLES) return answer_word(open_cycle_counter());
  if (step == NOTHING) return answer_word((uint64_t)nothing);
  if (step == TIME) {
    struct timed_call call;
    memcpy(&call, take(sizeof call), sizeof call);
    return answer_word(time_call(&call));
  }
  void *address = (void *)take_word();
  uint64_t size = take_word();
  struct registers registers;
  switch (step) {
  case SYMBOL: return answer_word((uint64_t)dlsym(address, take(size)));
  case WRITE: memcpy(address, take(size), size); return;
  case FILL: memset(address, take_word(), size); return;
  case READ: return answer(address, size);
  case PROTECT:
    if (mprotect(address, size, take_word())) abort();
    return;
  case RESERVE: /* with an address, this also forgets what was there */
    return answer_word((uint64_t)mmap(address, size, PROT_NONE,
                                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (address ? MAP_FIXED : 0), -1, 0));
  case CALL:
    memcpy(&registers, take(size), sizeof registers);
    enter((uint64_t)address, &registers);
    return answer(&registers, sizeof registers);
  default: abort();
  }
}

/* What `#randombytes` calls. Jasmin does not promise C's stack alignment. */
__attribute__((force_align_arg_pointer)) uint8_t *__jasmin_syscall_randombytes__(uint8_t *out, uint64_t size) {
  memset(out, 0, size); /* faults here, with an address, if the array is not all there */
  for (uint64_t done = 0; done < size;) {
    long more = syscall(SYS_getrandom, out + done, size - done, 0);
    if (more < 0) abort();
    done += more;
  }
  return out;
}

int main(void) {
  /* A C peer that prints must not write into the protocol. */
  requests = dup(0), replies = dup(1);
  dup2(2, 0), dup2(2, 1);
  has_avx = __builtin_cpu_supports("avx") != 0;

  sigset_t all, none;
  pthread_t watcher;
  sigfillset(&all), sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &all, NULL);
  pthread_create(&watcher, NULL, watch_parent, NULL);
  pthread_sigmask(SIG_SETMASK, &none, NULL);

  static char signal_stack[1 << 16];
  sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
  struct sigaction action = {.sa_sigaction = report_fault, .sa_mask = all, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT, SIGALRM};
  for (unsigned i = 0; i < sizeof faults / sizeof *faults; i++) sigaction(faults[i], &action, NULL);

  for (;;) {
    struct { uint64_t script, answers; } sizes;
    receive(&sizes, sizeof sizes);
    if (!(script = realloc(script, sizes.script + sizes.answers + 1))) abort();
    answers = script + sizes.script;
    receive(script, sizes.script);
    for (cursor = script; cursor < answers;) carry_out(take_word());
    send_reply();
    reply.size = 0;
  }
}

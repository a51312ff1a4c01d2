/* Interrupts the running code with a timer, and notes the address at which it was to go on. */
#define _GNU_SOURCE
#include "worker.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

static int timer = -1;
static uint64_t interval;
static uint8_t *addresses;
static volatile uint64_t wanted;

/* One shot at a time, so that the code gets to run even where a signal is slow. The delay varies, so that
   it cannot fall into step with a loop. */
static void wind_up(void) {
  static unsigned seed;
  uint64_t delay = interval / 2 + rand_r(&seed) % interval;
  struct itimerspec once = {.it_value = {delay / 1000000000, delay % 1000000000}};
  if (syscall(SYS_timer_settime, timer, 0, &once, NULL)) wanted = 0;
}

static void take_sample(int signal, siginfo_t *info, void *context) {
  (void)signal, (void)info;
  if (!wanted) return;
  memcpy(addresses + 8 * --wanted, &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP], 8);
  if (wanted) wind_up();
}

void start_sampling(uint8_t *out, uint64_t count, uint64_t nanoseconds) {
  if (timer < 0) {
    struct sigaction action = {.sa_sigaction = take_sample, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGPROF};
    sigaction(SIGPROF, &action, NULL);
    syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer);
  }
  addresses = memset(out, 0, 8 * count), wanted = count, interval = nanoseconds;
  wind_up();
}

int still_sampling(void) { return wanted > 0; }

/* Reads the hardware cycle counter where the kernel allows it, else the time-stamp counter. */
#include "worker.h"

#include <sys/syscall.h>
#include <unistd.h>

static int cycle_counter = -1;

int open_cycle_counter(void) {
  /* The first version of perf_event_attr, spelt out so that no kernel headers are needed. A type and a
     config of zero mean CPU cycles. */
  enum { PINNED = 1 << 2, EXCLUDE_KERNEL = 1 << 5, EXCLUDE_HYPERVISOR = 1 << 6 };
  struct {
    uint32_t type, size;
    uint64_t config, period, sample_type, read_format, flags, rest[2];
  } event = {.size = sizeof event, .flags = PINNED | EXCLUDE_KERNEL | EXCLUDE_HYPERVISOR};
#ifdef COUNTER_TYPE /* lets a test use another event on a machine that has no cycle counter */
  event.type = COUNTER_TYPE;
#endif
  if (cycle_counter >= 0) return 1;
  int counter = syscall(SYS_perf_event_open, &event, 0, -1, -1, 0);
  if (counter < 0) return 0;

  /* Some hypervisors offer a counter that never moves. */
  uint64_t before, after;
  if (read(counter, &before, 8) == 8 && read(counter, &after, 8) == 8 && after > before)
    cycle_counter = counter;
  else
    close(counter);
  return cycle_counter >= 0;
}

static inline uint64_t now(void) {
  uint64_t low, high;
  /* The counter stands still in the kernel, so the system call adds only a few constant cycles. */
  if (cycle_counter >= 0) return read(cycle_counter, &low, 8) == 8 ? low : 0;
  __asm__ volatile("mfence; lfence; rdtsc; lfence" : "=a"(low), "=d"(high) : : "memory");
  return high << 32 | low;
}

uint64_t time_call(const struct timed_call *call) {
  /* What the previous candidate left in the vector and MMX registers must not slow this one. */
  __asm__ volatile("emms");
  if (has_avx) __asm__ volatile("vzeroupper");
  uint64_t start = now();
  repeat(call);
  return now() - start;
}

/* What the worker's C and assembly share. worker.py holds the other end of the protocol. */
#include <stdint.h>

struct registers {
  uint64_t general[16]; /* in the order of their encodings: rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8... */
  uint64_t mmx[8];
  uint64_t flags;
  uint8_t vector[16][32];
};

/* The arguments of a timed call. */
struct timed_call {
  uint64_t function, repeats, general[6];
  const uint8_t *vectors; /* eight of 32 bytes, or null */
};

/* enter.S */
extern uint8_t has_avx;
void enter(uint64_t function, struct registers *registers);
void repeat(const struct timed_call *call);
void nothing(void);
void additions(void);

/* clock.c */
int open_cycle_counter(void);
uint64_t time_call(const struct timed_call *call);

/* sampler.c */
void start_sampling(uint8_t *out, uint64_t count, uint64_t nanoseconds);
int still_sampling(void);

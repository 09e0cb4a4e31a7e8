/* What an executable of `syforth build` has besides the library: a large stack, faults, and an
   end that loses no output. */

#include "sylib.c"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

/* The program defines these. */
int _syforth_main(void);
extern const char _syforth_source[];
extern const int _syforth_checked;

enum { FAULT_STATUS = 70 };

/* Bounds checks. A pointer is the whole array, an offset into it, and its length. */

_Noreturn void _syforth_outside(int64_t offset, int64_t length, int line) {
  fflush(stdout);
  fprintf(stderr, "fault: element %lld is outside an array of %lld\n --> %s:%d\n",
          (long long)offset, (long long)length, _syforth_source, line);
  _exit(FAULT_STATUS);
}

static int64_t inside(int64_t offset, int64_t length, int line) {
  if (offset < 0 || offset >= length) _syforth_outside(offset, length, line);
  return offset;
}

int _syforth_getarray(int *first, int64_t offset, int64_t length, int line) {
  int count = getint(), value;
  for (int i = 0; i < count && scan_int(&value); i++) first[inside(offset + i, length, line)] = value;
  return count;
}

int _syforth_getfarray(float *first, int64_t offset, int64_t length, int line) {
  int count = getint();
  float value;
  for (int i = 0; i < count && scan_float(&value); i++) first[inside(offset + i, length, line)] = value;
  return count;
}

/* Where `count` elements start. Faults at the first that is outside, before any is printed. */
static int64_t all_inside(int count, int64_t offset, int64_t length, int line) {
  if (count <= 0) return 0;
  if (inside(offset, length, line) + count > length) _syforth_outside(length, length, line);
  return offset;
}

void _syforth_putarray(int count, int *first, int64_t offset, int64_t length, int line) {
  putarray(count, first + all_inside(count, offset, length, line));
}

void _syforth_putfarray(int count, float *first, int64_t offset, int64_t length, int line) {
  putfarray(count, first + all_inside(count, offset, length, line));
}

/* A char is an int here. `extensions.rs` has these two without their checks. */

void _syforth__sysy_getstring(int *first, int64_t offset, int64_t length, int room, int line) {
  for (int i = 0, byte = 0; i < room && byte >= 0; i++) {
    byte = i + 1 == room || byte == '\n' ? -1 : getch();
    first[inside(offset + i, length, line)] = byte < 0 ? 0 : byte;
  }
}

void _syforth__sysy_putstring(int *first, int64_t offset, int64_t length, int left, int width,
                              int precision, int line) {
  int count = 0;
  while (count != precision && first[inside(offset + count, length, line)]) count++;
  int64_t padding = llabs(width) - count;
  for (; !left && width > 0 && padding > 0; padding--) putch(' ');
  for (int i = 0; i < count; i++) putch(first[offset + i]);
  for (; padding > 0; padding--) putch(' ');
}

/* With bounds checks, only a full stack leads here. Without them, the access is made again
   after the message, and ends the process. */
static void on_bad_access(int signal) {
  (void)signal;
  fflush(stdout);
  fputs("fault: the call stack is full", stderr);
  if (!_syforth_checked) fputs(", or an access is outside its array", stderr);
  fputs("\nhelp: `syforth run` shows the line\n", stderr);
  if (_syforth_checked) _exit(FAULT_STATUS);
}

/* Runs the program, and ends the process. */
static void *run(void *unused) {
  static char spare[1 << 16];
  struct sigaction action = {.sa_handler = on_bad_access, .sa_flags = SA_ONSTACK | SA_RESETHAND};
  (void)unused;
  sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare}, 0);
  sigaction(SIGSEGV, &action, 0);
  sigaction(SIGBUS, &action, 0);
  int status = _syforth_main();
  if (fflush(stdout) != 0 || ferror(stdout)) {
    perror("error: cannot write the output");
    _exit(1);
  }
  exit(status);
}

/* The signals that ask a process to end, less those that it was told to ignore. */
static sigset_t endings;
static int ending;

static void end_by_signal(int unused) {
  (void)unused;
  pthread_sigmask(SIG_UNBLOCK, &endings, 0);
  raise(ending);
}

/* Waits for one of them, and flushes. A reader that takes nothing gets a second. */
static void flush_on_signal(void) {
  while (sigwait(&endings, &ending) != 0) {}
  signal(SIGPIPE, SIG_IGN);
  signal(SIGALRM, end_by_signal);
  alarm(1);
  flockfile(stdout);
  fflush(stdout);
  end_by_signal(0);
}

/* A process's own stack is too small for the recursions that SysY programs have, so the
   program runs on a thread with a large one. That leaves this thread free to wait for signals. */
int main(void) {
  static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGXCPU};
  sigemptyset(&endings);
  for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
    struct sigaction present;
    sigaction(signals[i], 0, &present);
    if (present.sa_handler != SIG_IGN) sigaddset(&endings, signals[i]);
  }
  sigset_t blocked_before;
  pthread_sigmask(SIG_BLOCK, &endings, &blocked_before);
  /* A reader that has seen enough ends the program, whatever our parent thinks of SIGPIPE. */
  signal(SIGPIPE, SIG_DFL);

  /* Takes a smaller stack for as long as the system refuses, as it does under `ulimit -v`. */
  for (size_t size = (size_t)2 << 30; size > 8 << 20; size /= 2) {
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, size);
    pthread_attr_setguardsize(&attributes, size / 16);
    if (pthread_create(&thread, &attributes, run, 0) == 0) flush_on_signal();
  }
  pthread_sigmask(SIG_SETMASK, &blocked_before, 0);
  run(0);
}

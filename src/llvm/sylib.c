/* The SysY library. It behaves as the one under `syforth run` does.

   A program may have its own `read`, `exit`, `putchar` or `strlen`, so this file calls only the
   parts of C's library that work on a FILE, and the clock. A program may also have its own version
   of any function here, so each is weak. It reads through `stdin`, so C's `getchar` and `scanf`
   can be mixed with it. */

#include <stdarg.h>
#if __STDC_HOSTED__
#include <stdio.h>
#include <time.h>
#else
#include "freestanding.c"
#endif

#define WEAK __attribute__((weak))

/* Input. */

/* A prompt must be seen before the program waits for its answer. */
static int next_byte(void) {
#ifdef __GLIBC__
  if (stdin->_IO_read_ptr == stdin->_IO_read_end) fflush(stdout);
#elif __STDC_HOSTED__
  fflush(stdout);
#endif
  return getc_unlocked(stdin);
}

static int after_space(void) {
  int byte;
  do byte = next_byte(); while (byte == ' ' || (byte >= '\t' && byte <= '\r'));
  return byte;
}

/* As `%d`, which saturates to 64 bits and keeps the low half. Returns whether it found one. */
static int scan_int(int *value) {
  const unsigned long long largest = ~0ULL >> 1;
  unsigned long long magnitude = 0;
  int byte = after_space(), negative = byte == '-', found = 0;
  if (negative || byte == '+') byte = next_byte();
  for (; byte >= '0' && byte <= '9'; byte = next_byte(), found = 1) {
    magnitude = magnitude > largest / 10 ? ~0ULL : magnitude * 10 + (byte - '0');
    if (magnitude > largest + negative) magnitude = largest + negative;
  }
  ungetc(byte, stdin);
  if (found) *value = (int)(negative ? -magnitude : magnitude);
  return found;
}

static int scan_float(float *value) {
  ungetc(after_space(), stdin);
  return fscanf(stdin, "%a", value) == 1;
}

static int int_or_zero(void) {
  int value = 0;
  scan_int(&value);
  return value;
}

static int int_of_line(void) {
  int value = int_or_zero(), byte;
  do byte = next_byte(); while (byte != '\n' && byte != EOF);
  return value;
}

/* From 2024, Beihang's `getint` discards the rest of its line. */
#ifdef SYLIB_BEIHANG
WEAK int getint(void) { return int_of_line(); }
#else
WEAK int getint(void) { return int_or_zero(); }
#endif

WEAK int getch(void) { return next_byte(); }

WEAK float getfloat(void) {
  float value = 0;
  scan_float(&value);
  return value;
}

WEAK int getarray(int values[]) {
  int count = int_or_zero();
  for (int i = 0; i < count && scan_int(&values[i]); i++) {}
  return count;
}

WEAK int getfarray(float values[]) {
  int count = int_or_zero();
  for (int i = 0; i < count && scan_float(&values[i]); i++) {}
  return count;
}

/* Output. */

/* The sign of a NaN depends on the processor and the optimiser, so it is not printed. */
static double printable(double value) { return value != value ? __builtin_nan("") : value; }

WEAK void putint(int value) { fprintf(stdout, "%d", value); }
WEAK void putch(int byte) { fputc(byte, stdout); }
WEAK void putfloat(float value) { fprintf(stdout, "%a", printable(value)); }

WEAK void putarray(int count, int values[]) {
  fprintf(stdout, "%d:", count);
  for (int i = 0; i < count; i++) fprintf(stdout, " %d", values[i]);
  fputc('\n', stdout);
}

WEAK void putfarray(int count, float values[]) {
  fprintf(stdout, "%d:", count);
  for (int i = 0; i < count; i++) fprintf(stdout, " %a", printable(values[i]));
  fputc('\n', stdout);
}

static int is_among(char letter, const char *letters) {
  while (*letters && *letters != letter) letters++;
  return *letters != 0;
}

/* Returns the end of what it wrote. */
static char *write_number(char *text, int number) {
  if (number < 0) *text++ = '-';
  unsigned magnitude = number < 0 ? -(unsigned)number : number, unit = 1;
  while (magnitude / unit > 9) unit *= 10;
  for (; unit > 0; unit /= 10) *text++ = '0' + magnitude / unit % 10;
  return text;
}

/* As `printf`, but one conversion at a time, so that each float can be made printable. */
WEAK void putf(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  for (; *format; format++) {
    if (*format != '%') {
      fputc(*format, stdout);
      continue;
    }
    /* Each `*` is replaced by its argument. A negative precision is none. */
    char conversion[64], *end = conversion;
    int longs = 0;
    do {
      int count = *format == '*' ? va_arg(arguments, int) : 0;
      longs += *format == 'l';
      if (end > conversion + sizeof conversion - 16) continue;
      if (*format != '*') *end++ = *format;
      else if (count < 0 && end[-1] == '.') end--;
      else end = write_number(end, count);
    } while (is_among(*++format, "-+ #.0123456789hl*"));
    char kind = end[0] = *format;
    end[1] = 0;
    if (!kind) break;
    if (kind == '%') fputc('%', stdout);
    else if (is_among(kind, "aAeEfFgG")) fprintf(stdout, conversion, printable(va_arg(arguments, double)));
    else if (is_among(kind, "sp")) fprintf(stdout, conversion, va_arg(arguments, char *));
    else if (longs > 1) fprintf(stdout, conversion, va_arg(arguments, long long));
    else if (longs) fprintf(stdout, conversion, va_arg(arguments, long));
    else fprintf(stdout, conversion, va_arg(arguments, int));
  }
  va_end(arguments);
}

/* Beihang's functions: `putstr` in every year, and the rest in 2026. */

WEAK void putstr(const char *text) { fputs(text, stdout); }
WEAK int get_int(void) { return int_of_line(); }
WEAK unsigned char get_char(void) { return next_byte(); }
WEAK void put_int(int value) { fprintf(stdout, "%d", value); }
WEAK void put_char(int byte) { fputc(byte, stdout); }
WEAK void put_string(const char *text) { fputs(text, stdout); }

WEAK void get_string(char text[], int size) {
  int length = 0, byte = 0;
  while (length < size - 1 && byte != '\n' && (byte = next_byte()) != EOF) text[length++] = byte;
  if (size > 0) text[length] = 0;
}

/* Timers, in microseconds. Their lines are kept in memory, and printed at exit. */

static FILE *timers;
static char *timer_text;
static size_t timer_length;
static int start_line;
static double started = -1, total;

static double microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e6 + (int)now.tv_nsec / 1000;
}

static void print_time(double time) {
  int seconds = time / 1e6, rest = time - seconds * 1e6;
  fprintf(timers, "%dH-%dM-%dS-%dus\n", seconds / 3600, seconds / 60 % 60, seconds % 60, rest);
}

WEAK void _sysy_starttime(int line) {
  start_line = line;
  started = microseconds();
}

WEAK void _sysy_stoptime(int line) {
  double elapsed = microseconds() - started;
  if (started < 0 || (!timers && !(timers = open_memstream(&timer_text, &timer_length)))) return;
  fprintf(timers, "Timer@%04d-%04d: ", start_line, line);
  print_time(elapsed);
  total += elapsed;
}

/* For a compiler that calls these by their own names, and so gives no line. */
WEAK void starttime(void) { _sysy_starttime(0); }
WEAK void stoptime(void) { _sysy_stoptime(0); }

__attribute__((destructor)) static void print_timers(void) {
  if (!timers) return;
  fflush(stdout);
  fputs("TOTAL: ", timers);
  print_time(total);
  fclose(timers);
  fputs(timer_text, stderr);
}

/* Under `syforth test`, what a program printed before a crash or a time-out is evidence. */
#if defined(SYLIB_UNDER_TEST) && __STDC_HOSTED__ && !defined(_WIN32)
#include <signal.h>
#include <unistd.h>

/* A faulting instruction is run again after this, and then ends the process. */
static void flush_before_the_end(int number) {
  fflush(stdout);
  if (number == SIGTERM) _exit(128 + SIGTERM);
}

__attribute__((constructor)) static void watch_for_the_end(void) {
  static const int endings[] = {SIGTERM, SIGSEGV, SIGBUS, SIGFPE, SIGILL};
  static char spare[1 << 16];
  static stack_t stack = {.ss_sp = spare, .ss_size = sizeof spare};
  static struct sigaction action = {.sa_handler = flush_before_the_end,
                                    .sa_flags = SA_ONSTACK | SA_RESETHAND};
  sigaltstack(&stack, 0);
  for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) sigaction(endings[i], &action, 0);
}
#endif

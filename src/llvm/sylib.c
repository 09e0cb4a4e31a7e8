/* The SysY library for native executables. It behaves as the one under `syforth run` does. */

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Input has a buffer of its own, so that the output is flushed only before a read that may
   block. */

static unsigned char unread[1 << 16];
static long consumed, filled;
static int input_ended;

static int peek(void) {
  if (consumed == filled && !input_ended) {
    fflush(stdout);
    do filled = read(0, unread, sizeof unread); while (filled < 0 && errno == EINTR);
    consumed = 0;
    input_ended = filled <= 0;
  }
  return input_ended ? -1 : unread[consumed];
}

int getch(void) { return peek() < 0 ? -1 : unread[consumed++]; }

/* Skips white space and a sign. Returns whether it was a minus. */
static int scan_sign(void) {
  while (isspace(peek())) consumed++;
  return (peek() == '+' || peek() == '-') && getch() == '-';
}

/* As `%d`, which saturates to 64 bits and keeps the low half. Returns whether it found one. */
static int scan_int(int *value) {
  int negative = scan_sign();
  unsigned long long magnitude = 0, most = (unsigned long long)LLONG_MAX + negative;
  if (!isdigit(peek())) return 0;
  while (isdigit(peek())) {
    unsigned digit = getch() - '0';
    magnitude = magnitude > (most - digit) / 10 ? most : magnitude * 10 + digit;
  }
  *value = (int)(negative ? -magnitude : magnitude);
  return 1;
}

static char *numeral;
static size_t numeral_length, numeral_room;

/* Moves the next byte to the numeral if it is one of `choices`, in either case. */
static int copy_if(const char *choices) {
  if (peek() <= 0 || !strchr(choices, tolower(peek()))) return 0;
  if (numeral_length + 2 > numeral_room) numeral = realloc(numeral, numeral_room += numeral_room + 64);
  if (!numeral) abort();
  numeral[numeral_length++] = getch();
  numeral[numeral_length] = 0;
  return 1;
}

static int copy_all(const char *choices) {
  size_t before = numeral_length;
  while (copy_if(choices)) {}
  return numeral_length > before;
}

static int copy_word(const char *word) {
  for (; *word; word++)
    if (!copy_if((char[]){*word, 0})) return 0;
  return 1;
}

static int copy_number(void) {
  if (tolower(peek()) == 'n') return copy_word("nan");
  if (tolower(peek()) == 'i') return copy_word("inf") && (tolower(peek()) != 'i' || copy_word("inity"));
  int zero = copy_if("0"), hex = zero && copy_if("x");
  const char *digits = hex ? "0123456789abcdef" : "0123456789";
  int has_digits = copy_all(digits) || (zero && !hex);
  if (copy_if(".")) has_digits |= copy_all(digits);
  if (has_digits && copy_if(hex ? "p" : "e")) copy_if("+-"), copy_all("0123456789");
  return has_digits;
}

/* As `%a`. Returns whether it found one. */
static int scan_float(float *value) {
  int negative = scan_sign();
  numeral_length = 0;
  if (!copy_number()) return 0;
  *value = negative ? -strtof(numeral, 0) : strtof(numeral, 0);
  return 1;
}

int getint(void) {
  int value = 0;
  scan_int(&value);
  return value;
}

float getfloat(void) {
  float value = 0;
  scan_float(&value);
  return value;
}

int getarray(int values[]) {
  int count = getint();
  for (int i = 0; i < count && scan_int(&values[i]); i++) {}
  return count;
}

int getfarray(float values[]) {
  int count = getint();
  for (int i = 0; i < count && scan_float(&values[i]); i++) {}
  return count;
}

/* Output. */

/* The sign of a NaN depends on the processor and the optimiser, so it is not printed. */
static double printable(double value) { return isnan(value) ? NAN : value; }

void putint(int value) { printf("%d", value); }
void putch(int byte) { putchar(byte); }
void putfloat(float value) { printf("%a", printable(value)); }

void putarray(int count, int values[]) {
  printf("%d:", count);
  for (int i = 0; i < count; i++) printf(" %d", values[i]);
  putch('\n');
}

void putfarray(int count, float values[]) {
  printf("%d:", count);
  for (int i = 0; i < count; i++) printf(" %a", printable(values[i]));
  putch('\n');
}

/* As `printf`, but one conversion at a time, so that each float can be made printable. */
void putf(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  while (*format) {
    size_t length = strcspn(format, "%");
    fwrite(format, 1, length, stdout);
    format += length;
    if (!*format) break;
    /* Each `*` is replaced by its argument. A negative precision is none. */
    char conversion[64] = "%", *end = conversion + 1;
    for (format++; *format && strchr("-+ #.0123456789hl*", *format); format++) {
      int count = *format == '*' ? va_arg(arguments, int) : 0;
      if (end > conversion + sizeof conversion - 16) continue;
      if (*format != '*') *end++ = *format;
      else if (count < 0 && end[-1] == '.') end--;
      else end += sprintf(end, "%d", count);
    }
    char kind = *format++;
    if (!kind) break;
    end[0] = kind, end[1] = 0;
    if (kind == '%') putch('%');
    else if (strchr("aAeEfFgG", kind)) printf(conversion, printable(va_arg(arguments, double)));
    else if (strchr("sp", kind)) printf(conversion, va_arg(arguments, char *));
    else if (strstr(conversion, "ll")) printf(conversion, va_arg(arguments, long long));
    else if (strchr(conversion, 'l')) printf(conversion, va_arg(arguments, long));
    else printf(conversion, va_arg(arguments, int));
  }
  va_end(arguments);
}

/* Timers. Their lines are kept in memory, and printed at exit. */

static FILE *timers;
static char *timer_text;
static size_t timer_length;
static int start_line;
static long long started = -1, total;

static long long microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000LL + now.tv_nsec / 1000;
}

static void print_time(long long time) {
  long long seconds = time / 1000000;
  fprintf(timers, "%lldH-%lldM-%lldS-%lldus\n", seconds / 3600, seconds / 60 % 60, seconds % 60,
          time % 1000000);
}

void _sysy_starttime(int line) {
  start_line = line;
  started = microseconds();
}

void _sysy_stoptime(int line) {
  long long elapsed = microseconds() - started;
  if (started < 0 || (!timers && !(timers = open_memstream(&timer_text, &timer_length)))) return;
  fprintf(timers, "Timer@%04d-%04d: ", start_line, line);
  print_time(elapsed);
  total += elapsed;
}

__attribute__((destructor)) static void print_timers(void) {
  if (!timers) return;
  fflush(stdout);
  fputs("TOTAL: ", timers);
  print_time(total);
  fclose(timers);
  fputs(timer_text, stderr);
}

/* As much of C's library as `sylib.c` needs, on Linux's system calls alone.

   With it, clang and lld can link for RISC-V and ARM where no C library for them is installed.
   Debian has none for 32-bit RISC-V. It prints `%d`, `%x`, `%c`, `%s` and `%a`. */

#include <stddef.h>

#define EXPORTED __attribute__((weak))

/* System calls. */

#if defined(__arm__)
enum { READ = 3, WRITE = 4, EXIT = 248, CLOCK = 403 };
#define FIRST "r0"
#define SECOND "r1"
#define THIRD "r2"
#define NUMBER "r7"
#define TRAP "svc 0"
#elif defined(__aarch64__)
enum { READ = 63, WRITE = 64, EXIT = 94, CLOCK = 113 };
#define FIRST "x0"
#define SECOND "x1"
#define THIRD "x2"
#define NUMBER "x8"
#define TRAP "svc 0"
#else
enum { READ = 63, WRITE = 64, EXIT = 94, CLOCK = __riscv_xlen == 32 ? 403 : 113 };
#define FIRST "a0"
#define SECOND "a1"
#define THIRD "a2"
#define NUMBER "a7"
#define TRAP "ecall"
#endif

static long system_call(long call, long a, long b, long c) {
  register long first __asm__(FIRST) = a, second __asm__(SECOND) = b, third __asm__(THIRD) = c;
  register long number __asm__(NUMBER) = call;
  __asm__ volatile(TRAP : "+r"(first) : "r"(second), "r"(third), "r"(number) : "memory");
  return first;
}

enum { CLOCK_MONOTONIC = 1 };
struct timespec { long tv_sec, tv_nsec; };

static void clock_gettime(int clock, struct timespec *now) {
  long long wide[2];
  system_call(CLOCK, clock, (long)wide, 0);
  now->tv_sec = wide[0];
  now->tv_nsec = wide[1];
}

/* Streams. */

typedef struct {
  int position, length;
  unsigned char bytes[1 << 16];
} FILE;

enum { EOF = -1 };
static FILE streams[3], *const stdin = streams, *const stdout = streams + 1, *const stderr = streams + 2;

static void fflush(FILE *out) {
  for (long done = 0, step; done < out->length; done += step) {
    step = system_call(WRITE, out - streams, (long)(out->bytes + done), out->length - done);
    if (step <= 0) break;
  }
  out->length = 0;
}

static void fputc(int byte, FILE *out) {
  if (out->length == sizeof out->bytes) fflush(out);
  out->bytes[out->length++] = byte;
}

static void fputs(const char *text, FILE *out) {
  while (*text) fputc(*text++, out);
}

static int getc_unlocked(FILE *in) {
  if (in->position >= in->length) {
    fflush(stdout);
    in->length = system_call(READ, 0, (long)in->bytes, sizeof in->bytes);
    in->position = 0;
  }
  return in->position < in->length ? in->bytes[in->position++] : EOF;
}

static void ungetc(int byte, FILE *in) { in->position -= byte != EOF; }

/* The timers' lines wait in stderr's buffer. */
static FILE *open_memstream(char **text, size_t *length) {
  *text = "";
  *length = 0;
  return stderr;
}

static void fclose(FILE *out) { fflush(out); }

static void end(int status) {
  fflush(stdout);
  fflush(stderr);
  system_call(EXIT, status, 0, 0);
}

/* Formats. */

/* Writes digits backwards from `last`, and returns the first. */
static char *digits(char *last, unsigned value, unsigned base) {
  *last = 0;
  do *--last = "0123456789abcdef"[value % base]; while (value /= base);
  return last;
}

/* Every float is zero or a normal double. */
static void print_hexadecimal(FILE *out, double value) {
  union { double value; unsigned long long bits; } number = {value};
  unsigned long long fraction = number.bits << 12;
  int exponent = number.bits >> 52 & 0x7FF;
  char room[12];
  if (number.bits >> 63) fputc('-', out);
  if (exponent == 0x7FF) return fputs(fraction ? "nan" : "inf", out);
  if (exponent == 0) return fputs("0x0p+0", out);
  fputs(fraction ? "0x1." : "0x1", out);
  for (; fraction; fraction <<= 4) fputc("0123456789abcdef"[fraction >> 60], out);
  fputs(exponent < 1023 ? "p-" : "p+", out);
  fputs(digits(room + 11, exponent < 1023 ? 1023 - exponent : exponent - 1023, 10), out);
}

static void pad(FILE *out, int count, char filler) {
  while (count-- > 0) fputc(filler, out);
}

static void vfprintf(FILE *out, const char *format, va_list arguments) {
  for (; *format; format++) {
    if (*format != '%' || *++format == '%') {
      fputc(*format, out);
      continue;
    }
    char room[12], *text = room, *sign = "", filler = ' ';
    int is_left = 0, width = 0, value;
    for (; *format == '-' || *format == '+' || *format == '0'; format++) {
      if (*format == '-') is_left = 1;
      if (*format == '+') sign = "+";
      if (*format == '0') filler = '0';
    }
    while (*format >= '0' && *format <= '9') width = width * 10 + *format++ - '0';
    switch (*format) {
    case 'a':
      print_hexadecimal(out, va_arg(arguments, double));
      continue;
    case 'c':
      pad(out, is_left ? 0 : width - 1, ' ');
      fputc(va_arg(arguments, int), out);
      pad(out, is_left ? width - 1 : 0, ' ');
      continue;
    case 's':
      text = va_arg(arguments, char *);
      break;
    case 'x':
      text = digits(room + 11, va_arg(arguments, unsigned), 16);
      break;
    case 'd':
      value = va_arg(arguments, int);
      if (value < 0) sign = "-";
      text = digits(room + 11, value < 0 ? -(unsigned)value : value, 10);
      break;
    default:
      fputs("error: this format needs a C library for the target; name one with `--library`\n", stderr);
      end(125);
    }
    for (const char *byte = text; *byte; byte++) width--;
    width -= *sign != 0;
    pad(out, !is_left && filler == ' ' ? width : 0, ' ');
    fputs(sign, out);
    pad(out, !is_left && filler == '0' ? width : 0, '0');
    fputs(text, out);
    pad(out, is_left ? width : 0, ' ');
  }
}

static void fprintf(FILE *out, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vfprintf(out, format, arguments);
  va_end(arguments);
}

static int digit_value(int byte) {
  if (byte >= '0' && byte <= '9') return byte - '0';
  return (byte | 32) >= 'a' && (byte | 32) <= 'f' ? (byte | 32) - 'a' + 10 : 99;
}

/* Reads only `%a`. It works in doubles, whose 29 spare bits leave the nearest float unless the
   number is all but halfway between two. */
static int fscanf(FILE *in, const char *format, float *value) {
  int byte = getc_unlocked(in), is_negative = byte == '-', base = 10, found = 0, power = 0;
  double number = 0, scale = 1;
  (void)format;
  if (is_negative || byte == '+') byte = getc_unlocked(in);
  if (byte == '0' && (found = 1) && ((byte = getc_unlocked(in)) | 32) == 'x') {
    base = 16;
    byte = getc_unlocked(in);
  }
  for (int is_fraction = 0;; byte = getc_unlocked(in)) {
    if (byte == '.' && !is_fraction++) continue;
    if (digit_value(byte) >= base) break;
    number = number * base + digit_value(byte);
    if (is_fraction) power -= base == 16 ? 4 : 1;
    found = 1;
  }
  if (found && (byte | 32) == (base == 16 ? 'p' : 'e')) {
    int exponent = 0, sign = (byte = getc_unlocked(in)) == '-' ? -1 : 1;
    if (byte == '-' || byte == '+') byte = getc_unlocked(in);
    for (; digit_value(byte) < 10; byte = getc_unlocked(in))
      if (exponent < 9999) exponent = exponent * 10 + digit_value(byte);
    power += sign * exponent;
  }
  ungetc(byte, in);
  for (int i = power < 0 ? -power : power; i > 0; i--) scale *= base == 16 ? 2 : 10;
  if (number != 0) number = power < 0 ? number / scale : number * scale;
  if (found) *value = is_negative ? -number : number;
  return found;
}

/* What compilers' code calls besides the SysY library. */

EXPORTED int getchar(void) { return getc_unlocked(stdin); }
EXPORTED void putchar(int byte) { fputc(byte, stdout); }

EXPORTED void printf(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vfprintf(stdout, format, arguments);
  va_end(arguments);
}

EXPORTED void *memset(void *target, int byte, size_t count) {
  for (size_t i = 0; i < count; i++) ((char *)target)[i] = byte;
  return target;
}

EXPORTED void *memcpy(void *target, const void *source, size_t count) {
  for (size_t i = 0; i < count; i++) ((char *)target)[i] = ((const char *)source)[i];
  return target;
}

#ifdef __arm__
EXPORTED int __aeabi_idiv(int dividend, int divisor) { return dividend / divisor; }

/* The quotient is in r0, and the remainder in r1. */
EXPORTED unsigned long long __aeabi_idivmod(int dividend, int divisor) {
  return (unsigned)(dividend / divisor) | (unsigned long long)(dividend % divisor) << 32;
}

/* LLVM's unwinding tables name these. Nothing here throws, so they are never called. */
EXPORTED void __aeabi_unwind_cpp_pr0(void) {}
EXPORTED void __aeabi_unwind_cpp_pr1(void) {}
#endif

/* Start-up. The linker lists the constructors and the destructors. */

typedef void (*Hook)(void);
extern Hook __init_array_start[], __init_array_end[], __fini_array_start[], __fini_array_end[];
int main(void);

void _start(void) {
  for (Hook *hook = __init_array_start; hook < __init_array_end; hook++) (*hook)();
  int status = main();
  for (Hook *hook = __fini_array_end; hook > __fini_array_start;) (*--hook)();
  end(status);
}

/* The library for the peers. Natively it uses stdio. As WebAssembly it has no imports:
   the file INPUT is built in, and `run` returns a hash of what a `.out` file would hold. */
#include "library.h"

#ifndef __wasm__

#include <stdio.h>

int sy_getint(void) { int value = 0; scanf("%d", &value); return value; }
int sy_getch(void) { return getchar(); }
float sy_getfloat(void) { float value = 0; scanf("%a", &value); return value; }
void sy_putint(int value) { printf("%d", value); }
void sy_putch(int byte) { putchar(byte); }
void sy_putfloat(float value) { printf("%a", value); }
int main(void) { return sy_main(); }

#else

static const unsigned char input[] = {
#embed INPUT suffix(,)
    0};
static const unsigned char *next = input;
static unsigned hash;
static int last_byte = '\n';

static int accept(int byte) { return *next == byte && ++next; }

/* Skips white space and a sign. */
static int sign(void) {
  while (*next && *next <= ' ') next++;
  return accept('-') ? -1 : (accept('+'), 1);
}

/* Takes the next digit; -1 if there is none. */
static int digit(unsigned base) {
  unsigned value = *next <= '9' ? *next - '0' : *next >= 'A' ? (*next | 32) - 'a' + 10 : base;
  return value < base ? (next++, (int)value) : -1;
}

int sy_getch(void) { return next < input + sizeof input - 1 ? *next++ : -1; }

int sy_getint(void) {
  int factor = sign(), value = 0;
  while (*next >= '0' && *next <= '9') value = value * 10 + (*next++ - '0');
  return factor * value;
}

float sy_getfloat(void) {
  int factor = sign(), hex = accept('0') && (accept('x') || accept('X'));
  int base = hex ? 16 : 10, exponent = 0, d;
  double value = 0, scale = 1;
  while ((d = digit(base)) >= 0) value = value * base + d;
  if (accept('.'))
    for (; (d = digit(base)) >= 0; exponent -= hex ? 4 : 1) value = value * base + d;
  if (accept(hex ? 'p' : 'e') || accept(hex ? 'P' : 'E')) exponent += sy_getint();
  for (int left = __builtin_abs(exponent); left; left--) scale *= hex ? 2 : 10;
  return factor * (exponent < 0 ? value / scale : value * scale);
}

void sy_putch(int byte) {
  if (byte != '\r') hash = hash * 31 + (last_byte = byte & 255);
}

static void put_text(const char *text) {
  while (*text) sy_putch(*text++);
}

void sy_putint(int value) {
  char digits[12] = {0}, *first = digits + 11;
  unsigned rest = value < 0 ? -(unsigned)value : value;
  do *--first = '0' + rest % 10; while (rest /= 10);
  if (value < 0) *--first = '-';
  put_text(first);
}

void sy_putfloat(float value) {
  union { double number; unsigned long long bits; } wide = {value};
  unsigned long long fraction = wide.bits << 12;
  int exponent = value == 0 ? 0 : (int)(wide.bits >> 52 & 2047) - 1023;
  if (wide.bits >> 63) sy_putch('-');
  if (exponent == 1024) return put_text(fraction ? "nan" : "inf");
  put_text(value == 0 ? "0x0" : fraction ? "0x1." : "0x1");
  for (; fraction; fraction <<= 4) sy_putch("0123456789abcdef"[fraction >> 60]);
  put_text(exponent < 0 ? "p" : "p+");
  sy_putint(exponent);
}

__attribute__((export_name("run"))) int run(void) {
  int status = sy_main() & 255;
  if (last_byte != '\n') sy_putch('\n');
  sy_putint(status);
  return hash & 0x7fffffff;
}

#endif

int sy_getarray(void *values) {
  int count = sy_getint();
  for (int i = 0; i < count; i++) ((int *)values)[i] = sy_getint();
  return count;
}

int sy_getfarray(void *values) {
  int count = sy_getint();
  for (int i = 0; i < count; i++) ((float *)values)[i] = sy_getfloat();
  return count;
}

void sy_putarray(int count, const void *values) {
  sy_putint(count), sy_putch(':');
  for (int i = 0; i < count; i++) sy_putch(' '), sy_putint(((const int *)values)[i]);
  sy_putch('\n');
}

void sy_putfarray(int count, const void *values) {
  sy_putint(count), sy_putch(':');
  for (int i = 0; i < count; i++) sy_putch(' '), sy_putfloat(((const float *)values)[i]);
  sy_putch('\n');
}

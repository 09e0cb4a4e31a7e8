/* The SysY library's declarations. With them a SysY program compiles as C or C++. */

#ifndef SYLIB_H
#define SYLIB_H

#ifdef __cplusplus
extern "C" {
#endif

int getint(void), getch(void), getarray(int values[]), getfarray(float values[]);
float getfloat(void);

void putint(int value), putch(int byte), putarray(int count, int values[]);
void putfloat(float value), putfarray(int count, float values[]);
void putf(const char *format, ...);
int printf(const char *format, ...);

void _sysy_starttime(int line), _sysy_stoptime(int line);
#define starttime() _sysy_starttime(__LINE__)
#define stoptime() _sysy_stoptime(__LINE__)

#ifdef SYLIB_BEIHANG
int getchar(void), get_int(void);
unsigned char get_char(void);
void get_string(char text[], int size);
void put_int(int value), put_char(int byte), put_string(const char *text);
#endif

#ifdef __cplusplus
}
#endif

#endif

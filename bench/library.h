/* The SysY library, under the prefixed names that a program has once it is turned into C. */
int sy_getint(void);
int sy_getch(void);
float sy_getfloat(void);
int sy_getarray(void *values);
int sy_getfarray(void *values);
void sy_putint(int value);
void sy_putch(int byte);
void sy_putfloat(float value);
void sy_putarray(int count, const void *values);
void sy_putfarray(int count, const void *values);
#define sy_starttime()
#define sy_stoptime()
int sy_main();

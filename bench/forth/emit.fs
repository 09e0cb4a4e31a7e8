\ Text on standard output: a character, a string and a number at a time.

: stars ( n -- )   0 ?do  '*' emit  loop ;
: main  ( -- )     400000 0 do  ." row " i . i 63 and stars cr  loop ;

main

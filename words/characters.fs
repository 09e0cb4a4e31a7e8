\ gforth's names for characters.

4 constant #eof      7 constant #bell    8 constant #bs     9 constant #tab   10 constant #lf
12 constant #ff     13 constant #cr     27 constant #esc  127 constant #del

create line-ending private  #lf c,  align

: newline    ( -- c-addr u )      line-ending 1 ;
: bell       ( -- )               #bell emit ;
: backspaces ( n -- )             0 +do  #bs emit  loop ;
: typewhite  ( c-addr u -- )       bounds ?do  i c@ #tab = if  #tab  else  bl  then  emit  loop ;
: toupper    ( char -- char' )    dup 'a' - 26 u< 32 and - ;

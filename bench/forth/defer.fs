\ A deferred word, whose action changes now and then.

defer step

: up   ( n -- n' )   3 + ;
: down ( n -- n' )   1- ;
: run  ( n -- n' )   1000 0 do  step  loop ;
: main ( -- )        0  20000 0 do  ['] up is step  run  ['] down is step  run  loop  . ;

main

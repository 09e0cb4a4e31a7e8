\ TRY around a small word, which throws one time in eight.

: risky   ( n -- n )   dup 7 and 0= if  5 throw  then ;
: guarded ( n -- n )   try  risky  iferror  nip  then  endtry ;
: main    ( -- )       0  3000000 0 do  i guarded +  loop  . ;

main

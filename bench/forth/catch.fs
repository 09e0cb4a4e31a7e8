\ CATCH around a small word, which throws one time in eight.

: risky ( n -- n )   dup 7 and 0= if  5 throw  then ;
: main  ( -- )       0  10000000 0 do  i ['] risky catch nip +  loop  . ;

main

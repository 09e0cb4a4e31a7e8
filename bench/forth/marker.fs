\ Defining a word, running it and forgetting it, again and again.

: round ( n -- n' )   s" marker gone  : w 3 0 do  i +  loop ;  w gone" evaluate ;
: main  ( -- )        0  20000 0 do  round  loop  . ;

main

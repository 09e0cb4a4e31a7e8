\ MOVE of a few bytes.

create text 64 allot

: main ( -- )
   64 0 do  i text i + c!  loop
   20000000 0 do  text i 31 and +  text i 7 and +  i 7 and 1+  move  loop  text @ . ;

main

\ COMPARE of a few bytes.

create text 64 allot

: main ( -- )
   64 0 do  i 3 mod text i + c!  loop
   0  20000000 0 do  text i 31 and + 6  text i 7 and + 6  compare +  loop  . ;

main

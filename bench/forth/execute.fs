\ Dispatch through a table of execution tokens.

: twice ( n -- n' )   2* 1023 and ;

create actions  ' 1+ ,  ' twice ,  ' invert ,  ' abs ,

: main ( -- )   0  40000000 0 do  actions i 3 and cells + @ execute  loop  . ;

main

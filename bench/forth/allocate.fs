\ Small blocks from the heap, a hundred in use at a time.

create blocks 100 cells allot

: take    ( -- )         100 0 do  32 allocate throw  i over !  blocks i cells + !  loop ;
: release ( n -- n' )    100 0 do  blocks i cells + @  tuck @ +  swap free throw  loop ;
: main    ( -- )         0  100000 0 do  take release  loop  . ;

main

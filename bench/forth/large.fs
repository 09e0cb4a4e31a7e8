\ Large blocks of many sizes from the heap, a thousand in use at a time.

create blocks 1024 cells allot   blocks 1024 cells erase   variable seed

: random ( -- u )   seed @ 6364136223846793005 * 1+  dup seed !  40 rshift ;
: slot   ( -- addr )   random 1023 and cells blocks + ;
: renew  ( addr -- )   dup @ free throw  random 8191 and 500 + allocate throw  swap ! ;
: main   ( -- )        2000000 0 do  slot renew  loop  seed ? ;

main

\ Scaling by a fraction, with products of one cell and of two.

: main ( -- )
   0  20000000 0 do  i 355 113 */ +  i 30 lshift 1000003 i 2000003 + */ xor  loop  . ;

main

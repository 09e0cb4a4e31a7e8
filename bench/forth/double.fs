\ A sum of products, in two cells.

: main ( -- )   0.  40000000 0 do  i 1000003 * i m* d+  loop  d. ;

main
